// Package elbtest is a mock of AWS's load balancer for the Ingress web.
package elbtest

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

const (
	// Host is the load balancer's name in an Ingress's status.
	Host      = "k8s-web-123.eu-west-1.elb.amazonaws.com"
	arnPrefix = "arn:aws:elasticloadbalancing:eu-west-1:123456789012:"
)

// Balancer answers as Elastic Load Balancing's query API of 2015-12-01 does, for one Ingress.
type Balancer struct {
	Namespace string
	// Weight is the canary's in the listener's rule.
	Weight atomic.Int32
	// Targets gives the state of each target in a Service's group.
	Targets func(service string) []string
}

// Answer gives the status and the body for a request's body.
func (b *Balancer) Answer(body string) (int, string) {
	form, _ := url.ParseQuery(body)
	action, result := form.Get("Action"), ""
	group := func(service string) string { return arnPrefix + "targetgroup/" + service + "/1" }
	switch action {
	case "DescribeLoadBalancers":
		result = fmt.Sprintf("<LoadBalancers><member><DNSName>%s</DNSName><LoadBalancerArn>%sloadbalancer/app/web/1</LoadBalancerArn></member></LoadBalancers>", Host, arnPrefix)
	case "DescribeTargetGroups":
		result = fmt.Sprintf("<TargetGroups><member><TargetGroupArn>%s</TargetGroupArn></member><member><TargetGroupArn>%s</TargetGroupArn></member></TargetGroups>", group("web"), group("web-canary"))
	case "DescribeTags":
		for _, service := range []string{"web", "web-canary"} {
			result += fmt.Sprintf("<member><ResourceArn>%s</ResourceArn><Tags><member><Key>ingress.k8s.aws/resource</Key><Value>%s/web-%s:9898</Value></member></Tags></member>", group(service), b.Namespace, service)
		}
		result = "<TagDescriptions>" + result + "</TagDescriptions>"
	case "DescribeListeners":
		result = "<Listeners><member><ListenerArn>" + arnPrefix + "listener/app/web/1/1</ListenerArn></member></Listeners>"
	case "DescribeRules":
		const target = "<member><TargetGroupArn>%s</TargetGroupArn><Weight>%d</Weight></member>"
		weight := b.Weight.Load()
		result = "<Rules><member><Actions><member><Type>forward</Type><ForwardConfig><TargetGroups>" +
			fmt.Sprintf(target+target, group("web"), 100-weight, group("web-canary"), weight) + "</TargetGroups></ForwardConfig></member></Actions></member></Rules>"
	case "DescribeTargetHealth":
		for _, state := range b.Targets(strings.Split(form.Get("TargetGroupArn"), "/")[1]) {
			result += "<member><TargetHealth><State>" + state + "</State></TargetHealth></member>"
		}
		result = "<TargetHealthDescriptions>" + result + "</TargetHealthDescriptions>"
	default:
		return http.StatusBadRequest, "<ErrorResponse><Error><Code>InvalidAction</Code></Error></ErrorResponse>"
	}
	return http.StatusOK, fmt.Sprintf("<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse>", action, result)
}

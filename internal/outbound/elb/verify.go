package elb

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/sluice-dev/sluice/internal/router"
)

// Healthy counts the healthy targets of each target group.
type Healthy struct{ Primary, Canary int }

// Verify counts the healthy targets. Its error says why the load balancer does not do what is expected yet.
func (c *Client) Verify(ctx context.Context, expected router.Expectation) (healthy Healthy, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	b, err := c.open(ctx, expected.Host)
	if err != nil {
		return healthy, err
	}
	weights, err := b.weights(ctx, expected)
	if err == nil {
		healthy.Canary, err = b.healthy(ctx, expected.Canary)
	}
	if err == nil {
		healthy.Primary, err = b.healthy(ctx, expected.Primary)
	}
	switch {
	case err != nil:
		return healthy, worded(err)
	case len(weights) == 0:
		return healthy, fmt.Errorf("the load balancer has no rule for the target group %s", expected.Primary)
	case !slices.Equal(weights, expected.Weights):
		return healthy, fmt.Errorf("the load balancer's rules give the canary the weights %v, not yet %v", weights, expected.Weights)
	case healthy.Primary == 0 && weights[0] < 100:
		return healthy, fmt.Errorf("the target group %s has no healthy target", expected.Primary)
	case healthy.Canary == 0 && slices.Max(weights) > 0:
		return healthy, fmt.Errorf("the target group %s has no healthy target", expected.Canary)
	}
	return healthy, nil
}

// weights lists the canary's percentages in the rules of all listeners that lead to either side, each once.
func (b balancer) weights(ctx context.Context, expected router.Expectation) (weights []int, err error) {
	for listeners := elbv2.NewDescribeListenersPaginator(b.api, &elbv2.DescribeListenersInput{LoadBalancerArn: &b.arn}); listeners.HasMorePages(); {
		page, err := listeners.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, listener := range page.Listeners {
			for rules := elbv2.NewDescribeRulesPaginator(b.api, &elbv2.DescribeRulesInput{ListenerArn: listener.ListenerArn}); rules.HasMorePages(); {
				page, err := rules.NextPage(ctx)
				if err != nil {
					return nil, err
				}
				for _, rule := range page.Rules {
					if shares := b.shares(rule); shares[expected.Primary]+shares[expected.Canary] > 0 {
						weights = append(weights, 100*shares[expected.Canary]/(shares[expected.Primary]+shares[expected.Canary]))
					}
				}
			}
		}
	}
	slices.Sort(weights)
	return slices.Compact(weights), nil
}

func (b balancer) shares(rule types.Rule) map[string]int {
	shares := map[string]int{}
	for _, action := range rule.Actions {
		if action.TargetGroupArn != nil {
			shares[b.groups[*action.TargetGroupArn]] = 1
		} else if action.ForwardConfig != nil {
			for _, group := range action.ForwardConfig.TargetGroups {
				shares[b.groups[aws.ToString(group.TargetGroupArn)]] += int(aws.ToInt32(group.Weight))
			}
		}
	}
	return shares
}

func (b balancer) healthy(ctx context.Context, tag string) (count int, err error) {
	arn := b.group(tag)
	if arn == "" {
		return 0, nil
	}
	reply, err := b.api.DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: &arn})
	if err != nil {
		return 0, err
	}
	for _, target := range reply.TargetHealthDescriptions {
		if target.TargetHealth != nil && target.TargetHealth.State == types.TargetHealthStateEnumHealthy {
			count++
		}
	}
	return count, nil
}

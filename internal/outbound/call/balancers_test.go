package call

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/outbound/elb/elbtest"
	"github.com/sluice-dev/sluice/internal/router"
)

func TestALoadBalancersBuiltInMetricsAreThoseOfOneSidesTargetGroup(t *testing.T) {
	var aws *mock
	last := func() received { return aws.all()[len(aws.all())-1] }
	lb := &elbtest.Balancer{Namespace: "shop"}
	aws = serve(t, func(w http.ResponseWriter, r *http.Request) {
		body := last().body
		if !strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".GetMetricData") {
			answer(lb.Answer(body))(w, r)
			return
		}
		var input struct {
			MetricDataQueries []struct{ ID string }
			EndTime           int64
		}
		if err := json.Unmarshal([]byte(body), &input); err != nil {
			t.Error(err)
		}
		minute := input.EndTime / 60 * 60
		answer(http.StatusOK, fmt.Sprintf(`{"MetricDataResults":[{"Id":%q,"StatusCode":"Complete","Timestamps":[%d,%d,%d],"Values":[97,97,97]}]}`,
			input.MetricDataQueries[0].ID, minute-60, minute-120, minute-180))(w, r)
	})
	for name, value := range map[string]string{"AWS_ENDPOINT_URL": aws.URL, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"} {
		t.Setenv(name, value)
	}
	r, _ := newRunner(t, Options{}, objects{})

	for _, c := range []struct{ metric, group, series string }{
		{v1beta1.RequestSuccessRate, "web-canary", "HTTPCode_Target_2XX_Count"},
		{v1beta1.RequestDuration, "web-canary", "TargetResponseTime"},
		{v1beta1.RequestSuccessRate, "web", "RequestCount"},
	} {
		s, call := metrics(v1beta1.Metric{Name: c.metric}), callOf("")
		s.Builtin = func(string) router.Queries { return router.Queries{CloudWatch: true} }
		s.BuiltinOfPrimary = s.Builtin
		s.Expected = []router.Expectation{{Host: elbtest.Host, Primary: "shop/web-web:9898", Canary: "shop/web-web-canary:9898"}}
		call.Primary, call.Since = c.group == "web", time.Now().Add(-time.Hour)
		if reading := r.Run(t.Context(), s, call).Readings[0]; len(reading.Values) != 1 || reading.Values[0] != 97 {
			t.Fatalf("%+v: read %+v", c, reading)
		}
		sent := last().header.Get("Authorization") + last().body
		for _, want := range []string{"/eu-west-1/monitoring/", c.series, `{"Name":"LoadBalancer","Value":"app/web/1"},{"Name":"TargetGroup","Value":"targetgroup/` + c.group + `/1"}`} {
			if !strings.Contains(sent, want) {
				t.Errorf("%+v: the request lacks %s: %s", c, want, sent)
			}
		}
	}
}

package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Compare judges the canary against the primary, on counts from the Canary's metrics server. An empty one has the defaults.
type Compare struct {
	// Errors compares the shares of requests that fail.
	Errors *CompareErrors `json:"errors,omitempty"`
	// Latency compares the shares of requests that are slow.
	Latency *CompareLatency `json:"latency,omitempty"`
	// Alpha bounds the chance that the test finds a healthy canary worse. The default is 0.01.
	Alpha *float64 `json:"alpha,omitempty"`
	// Beta bounds the chance that a canary worse by the margin is called proven. The default is 0.05.
	Beta *float64 `json:"beta,omitempty"`
	// Tolerance is by how many percentage points the canary may be worse without counting as worse. The default is 0.1.
	Tolerance *float64 `json:"tolerance,omitempty"`
	// Margin is the difference, in percentage points, that a proof rules out. The default is 0.25.
	Margin *float64 `json:"margin,omitempty"`
	// Slice is how often the counts are looked at. The default is 10s, or the interval if that is shorter.
	Slice string `json:"slice,omitempty"`
	// MinDwell is the least time at a step, which a proof shortens to this. The default is 30s. A step's own duration is never shortened.
	MinDwell string `json:"minDwell,omitempty"`
	// Strict waits at the last step for a proof, until the comparison's deadline.
	Strict bool `json:"strict,omitempty"`
	// OnNoData says what a step without requests to the canary means: wait (the default), fail or pass.
	OnNoData Policy `json:"onNoData,omitempty"`
}

// CompareErrors says where failed requests are counted. Without selectors, the router's built-in counter is used.
type CompareErrors struct {
	// Disabled leaves errors out of the comparison.
	Disabled bool `json:"disabled,omitempty"`
	// Requests selects the counters of all requests of one side. It is a template, in which {{ side }} is canary or primary.
	Requests string `json:"requests,omitempty"`
	// Failed selects the counters of one side's failed requests.
	Failed string `json:"failed,omitempty"`
	// PodLabel is the label that names the pod. The default is pod or kubernetes_pod_name.
	PodLabel string `json:"podLabel,omitempty"`
}

// CompareLatency says where request durations are counted. Without a selector, the router's built-in histogram is used.
type CompareLatency struct {
	// Disabled leaves latency out of the comparison.
	Disabled bool `json:"disabled,omitempty"`
	// Buckets selects the _bucket series of a histogram of one side. It is a template, in which {{ side }} is canary or primary.
	Buckets string `json:"buckets,omitempty"`
	// Unit is the unit of the histogram's bounds. The default is s.
	// +kubebuilder:validation:Enum=s;ms
	Unit string `json:"unit,omitempty"`
	// SlowAbove is the duration above which a request is slow. The default is the maximum of request-duration, or else 500ms.
	SlowAbove string `json:"slowAbove,omitempty"`
	// PodLabel is the label that names the pod. The default is pod or kubernetes_pod_name.
	PodLabel string `json:"podLabel,omitempty"`
}

// SignalName is what is compared.
type SignalName string

// The signals.
const (
	SignalErrors  SignalName = "errors"
	SignalLatency SignalName = "latency"
)

// Comparison is what is known of the canary beside the primary, in the current or last release.
type Comparison struct {
	// Problem says why the counts could not be read.
	Problem string `json:"problem,omitempty"`
	// Signals has the evidence on errors and on latency.
	Signals []Signal `json:"signals,omitempty"`
	// ConsumedUntil is the end of the last slice that was counted.
	ConsumedUntil metav1.MicroTime `json:"consumedUntil"`
	// LastSample is the time of the last sample that was counted. It tells one replica of Prometheus from another.
	LastSample *metav1.MicroTime `json:"lastSample,omitempty"`
	// Skipped counts the slices that were left out, in whole or for some pod, for lack of a scrape.
	Skipped int `json:"skipped,omitempty"`
	// PolledAt is when the counts were last read.
	PolledAt metav1.MicroTime `json:"polledAt"`
	// Polls counts those readings.
	Polls int64 `json:"polls,omitempty"`
	// Looks counts the slices in which the canary had requests.
	Looks int `json:"looks,omitempty"`
	// Pods lists the canary's pods in the order in which they were seen, which gives each its group.
	Pods []string `json:"pods,omitempty"`
	// Spent is the time that counts towards the comparison's deadline, in microseconds.
	Spent int64 `json:"spent,omitempty"`
	// Breaches counts the checks in which the canary broke a limit.
	Breaches int `json:"breaches,omitempty"`
	// InARow is the latest run of checks in which it alone did.
	InARow int `json:"inARow,omitempty"`
	// Step is the step that the counts last saw.
	Step int `json:"step,omitempty"`
	// StepBegan is when that step came into force.
	StepBegan metav1.MicroTime `json:"stepBegan"`
	// StepRequests counts what the canary has had since.
	StepRequests int64 `json:"stepRequests,omitempty"`
	// Checked says that this step has had a check, so that a proof cannot shorten it any more.
	Checked bool `json:"checked,omitempty"`
}

// Signal is the evidence on errors or on latency.
type Signal struct {
	// Name is one of errors and latency.
	Name SignalName `json:"name"`
	// Bound is the label le of the bucket above which a request is slow.
	Bound string `json:"bound,omitempty"`
	// SlowAbove is that bound as a duration.
	SlowAbove string `json:"slowAbove,omitempty"`
	// Slices counts the slices with requests on both sides.
	Slices int `json:"slices,omitempty"`
	// Canary is the canary's total.
	// +optional
	Canary Tally `json:"canary,omitzero"`
	// Primary is the primary's total.
	// +optional
	Primary Tally `json:"primary,omitzero"`
	// Recent is the primary's since the last check.
	// +optional
	Recent Tally `json:"recent,omitzero"`
	// Calm has the canary's totals, by group of pods, over the slices in which the primary kept its limit.
	Calm []Tally `json:"calm,omitempty"`
	// Peaks has the canary's worst slices among those.
	Peaks []Tally `json:"peaks,omitempty"`
	// PrimaryBursts counts the slices in which the primary broke its limit by more than one request.
	PrimaryBursts int `json:"primaryBursts,omitempty"`
	// WorseInARow is the latest run of slices in which the canary was worse, in more than one group of pods.
	WorseInARow int `json:"worseInARow,omitempty"`
	// Tried says that the selectors are known to pick what they should. Without that nothing is proven.
	Tried bool `json:"tried,omitempty"`
	// Harm has the stake on the canary being worse, for each group left out and each bet.
	Harm []float64 `json:"harm,omitempty"`
	// Safe has the stake on the canary not being worse, for each bet.
	Safe []float64 `json:"safe,omitempty"`
}

// Tally counts requests, and the failed or slow ones among them.
type Tally struct {
	// Requests counts all of them.
	Requests int64 `json:"requests,omitempty"`
	// Bad counts the failed or slow ones.
	Bad int64 `json:"bad,omitempty"`
}

package v1beta1

// Analysis sets the steps of a release and its checks.
type Analysis struct {
	// Interval is the length of a step, from 1s. The default is 1m.
	Interval string `json:"interval,omitempty"`
	// Threshold is the number of failed checks, over the whole release, that rolls it back. The default is 1.
	// +kubebuilder:validation:Type=number
	Threshold int `json:"threshold,omitempty"`
	// Iterations is the number of steps of an A/B or blue/green release.
	// +kubebuilder:validation:Type=number
	Iterations int `json:"iterations,omitempty"`
	// StepWeight is the percentage of traffic that each step adds.
	// +kubebuilder:validation:Type=number
	StepWeight int `json:"stepWeight,omitempty"`
	// MaxWeight is the weight of the last step. The default is 100.
	// +kubebuilder:validation:Type=number
	MaxWeight int `json:"maxWeight,omitempty"`
	// StepWeights lists the weight of each step, in rising order.
	// +kubebuilder:validation:items:Type=number
	StepWeights []int `json:"stepWeights,omitempty"`
	// Steps plans each step: its weight or match, its duration, and whether it needs an approval.
	Steps []Step `json:"steps,omitempty"`
	// Approval holds the release before its promotion until someone runs sluice approve. A blue/green release has moved no traffic by then.
	Approval bool `json:"approval,omitempty"`
	// ApprovalDeadline rolls the release back if the approval of the promotion does not come within this time. By default it waits for ever.
	ApprovalDeadline string `json:"approvalDeadline,omitempty"`
	// Baseline runs fresh pods of the promoted revision, with the canary's size and share. The comparison takes them in place of the primary's.
	Baseline *Baseline `json:"baseline,omitempty"`
	// Group releases this Canary together with others of its namespace.
	Group *Group `json:"group,omitempty"`
	// After holds a release until other Canaries have promoted the same images.
	After []Wave `json:"after,omitempty"`
	// Windows are the times in which a release may start or advance. With none it always may. A rollback never waits for one.
	Windows []Window `json:"windows,omitempty"`
	// Queue limits how many releases of this namespace run at once.
	Queue *Queue `json:"queue,omitempty"`
	// Watch goes on checking the metrics after a promotion, and undoes it on a breach.
	Watch *Watch `json:"watch,omitempty"`
	// StepWeightPromotion is the percentage that returns to the promoted primary each interval. By default all returns at once.
	// +kubebuilder:validation:Type=number
	StepWeightPromotion int `json:"stepWeightPromotion,omitempty"`
	// Mirror sends the canary copies of requests before it gets real ones.
	Mirror bool `json:"mirror,omitempty"`
	// MirrorWeight is the percentage of requests to copy. The default is all.
	// +kubebuilder:validation:Type=number
	MirrorWeight int `json:"mirrorWeight,omitempty"`
	// PrimaryReadyThreshold is the percentage of the primary's pods that must be available. The default is 100.
	// +kubebuilder:validation:Type=number
	PrimaryReadyThreshold *int `json:"primaryReadyThreshold,omitempty"`
	// CanaryReadyThreshold is the percentage of the canary's pods that must be available. The default is 100.
	// +kubebuilder:validation:Type=number
	CanaryReadyThreshold *int `json:"canaryReadyThreshold,omitempty"`
	// Match limits the canary to requests for which one entry holds.
	Match []Condition `json:"match,omitempty"`
	// CanaryHeader is a header that always reaches the canary while it is analysed, whatever its weight.
	CanaryHeader *CanaryHeader `json:"canaryHeader,omitempty"`
	// SessionAffinity keeps a client on the side that first served it.
	SessionAffinity *SessionAffinity `json:"sessionAffinity,omitempty"`
	// Metrics are checked at the end of each step.
	Metrics []Metric `json:"metrics,omitempty"`
	// Compare judges the canary against the primary. The two built-in metrics then hold a step instead of counting failed checks.
	Compare *Compare `json:"compare,omitempty"`
	// Webhooks are gates, checks and notifications.
	Webhooks []Webhook `json:"webhooks,omitempty"`
	// Alerts go to chat services. With none, the controller's own notifiers are used.
	Alerts []Alert `json:"alerts,omitempty"`
}

// Baseline has no settings.
type Baseline struct{}

// Condition holds for a request when all of its fields do.
type Condition struct {
	// Headers must each match, by name.
	Headers map[string]StringMatch `json:"headers,omitempty"`
	// QueryParams must each match, by name.
	QueryParams map[string]StringMatch `json:"queryParams,omitempty"`
	// SourceLabels are labels of the calling pod.
	SourceLabels map[string]string `json:"sourceLabels,omitempty"`
}

// CanaryHeader is a header with an exact value.
type CanaryHeader struct {
	// Name is the header's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Value is the value that it must have.
	// +kubebuilder:validation:MinLength=1
	Value string `json:"value"`
}

// SessionAffinity keeps a client on one side by a cookie.
type SessionAffinity struct {
	// CookieName is the cookie of the canary's clients.
	CookieName string `json:"cookieName"`
	// PrimaryCookieName is the cookie of the primary's clients. It defaults to cookieName with the suffix -primary.
	PrimaryCookieName string `json:"primaryCookieName,omitempty"`
	// MaxAge is the life of the cookies, in seconds.
	// +kubebuilder:validation:Type=number
	// +kubebuilder:default=86400
	MaxAge int `json:"maxAge,omitempty"`
	// Domain is the cookies' Domain attribute.
	Domain string `json:"domain,omitempty"`
	// Path is the cookies' Path attribute.
	Path string `json:"path,omitempty"`
	// HTTPOnly hides the cookies from scripts.
	HTTPOnly bool `json:"httpOnly,omitempty"`
	// Secure limits the cookies to HTTPS.
	Secure bool `json:"secure,omitempty"`
	// Partitioned sets the cookies' Partitioned attribute.
	Partitioned bool `json:"partitioned,omitempty"`
	// SameSite is the cookies' SameSite attribute.
	// +kubebuilder:validation:Enum=Strict;Lax;None
	SameSite string `json:"sameSite,omitempty"`
}

// PrimaryCookie names the cookie of the primary's clients.
func (a *SessionAffinity) PrimaryCookie() string {
	if a.PrimaryCookieName == "" {
		return a.CookieName + "-primary"
	}
	return a.PrimaryCookieName
}

// The metrics that need no query.
const (
	RequestSuccessRate = "request-success-rate"
	RequestDuration    = "request-duration"
)

// Metric is a number that must stay within limits.
type Metric struct {
	// Name is request-success-rate (percent), request-duration (milliseconds), or a name of your own.
	Name string `json:"name"`
	// Interval is the query's window. The default is 1m.
	Interval string `json:"interval,omitempty"`
	// ThresholdRange is the accepted range, both ends included.
	ThresholdRange *ThresholdRange `json:"thresholdRange,omitempty"`
	// Threshold is used without thresholdRange: a minimum for request-success-rate, otherwise a maximum.
	Threshold float64 `json:"threshold,omitempty"`
	// Query is a PromQL template, sent to the Canary's metrics server.
	Query string `json:"query,omitempty"`
	// TemplateRef names a MetricTemplate.
	TemplateRef *NamespacedRef `json:"templateRef,omitempty"`
	// TemplateVariables reach the query as {{ variables.KEY }}.
	TemplateVariables map[string]string `json:"templateVariables,omitempty"`
	// OnNoData says what an answer without a value means: fail (the default), wait or pass.
	OnNoData Policy `json:"onNoData,omitempty"`
	// OnError says what a provider's error or rate limit means: fail (the default), wait or pass.
	OnError Policy `json:"onError,omitempty"`
	// WarmUp is the time after the canary's first traffic in which this metric holds the step instead of failing.
	WarmUp string `json:"warmUp,omitempty"`
	// FailureLimit is the number of this metric's failures that rolls the release back. They then do not count towards threshold.
	FailureLimit int `json:"failureLimit,omitempty"`
	// MinRequests is how many requests the canary must have had in the window. With fewer the step waits, or does as onNoData says.
	MinRequests int `json:"minRequests,omitempty"`
	// ReportOnly shows the metric in status, and lets it neither hold nor fail a release.
	ReportOnly bool `json:"reportOnly,omitempty"`
}

// ThresholdRange is an accepted range. An end that is left out is open.
type ThresholdRange struct {
	// Min is the lowest value that passes.
	Min *float64 `json:"min,omitempty"`
	// Max is the highest value that passes.
	Max *float64 `json:"max,omitempty"`
}

// HookType says when a webhook is called.
//
// +kubebuilder:validation:Enum="";confirm-rollout;pre-rollout;rollout;confirm-traffic-increase;confirm-promotion;post-rollout;rollback;event
type HookType string

// The types of webhook.
const (
	HookConfirmRollout         HookType = "confirm-rollout"
	HookPreRollout             HookType = "pre-rollout"
	HookRollout                HookType = "rollout"
	HookConfirmTrafficIncrease HookType = "confirm-traffic-increase"
	HookConfirmPromotion       HookType = "confirm-promotion"
	HookPostRollout            HookType = "post-rollout"
	HookRollback               HookType = "rollback"
	HookEvent                  HookType = "event"
)

// Webhook is an HTTP endpoint or a Job that takes part in a release.
type Webhook struct {
	// Name names the hook in status and events, and for sluice approve.
	Name string `json:"name"`
	// Type says when it is called. The default is rollout.
	Type HookType `json:"type,omitempty"`
	// URL receives the request.
	URL string `json:"url,omitempty"`
	// Method is POST, the default, or GET, which sends no body.
	// +kubebuilder:validation:Enum=GET;POST
	Method string `json:"method,omitempty"`
	// Condition is a CEL expression that must be true of the reply. It sees the JSON as body, and the code as status.
	Condition string `json:"condition,omitempty"`
	// Job runs in place of a request. The hook passes if the Job completes.
	Job *HookJob `json:"job,omitempty"`
	// Timeout limits each attempt. The default is 10s, and for a Job 10m.
	Timeout string `json:"timeout,omitempty"`
	// Deadline rolls the release back if this gate stays closed for so long. By default a gate waits for ever.
	Deadline string `json:"deadline,omitempty"`
	// Retries is the number of further attempts.
	// +kubebuilder:validation:Type=number
	Retries int `json:"retries,omitempty"`
	// DisableTLS skips the check of the server's certificate.
	DisableTLS bool `json:"disableTLS,omitempty"`
	// MuteAlert silences the alert that says this gate is closed.
	MuteAlert bool `json:"muteAlert,omitempty"`
	// Metadata is sent as it is.
	Metadata map[string]string `json:"metadata,omitempty"`
}

// HookJob says what Job a hook runs.
type HookJob struct {
	// CronJob names a suspended CronJob in the Canary's namespace, whose template the Job is made from.
	// +kubebuilder:validation:MinLength=1
	CronJob string `json:"cronJob"`
}

// Severity ranks an alert.
//
// +kubebuilder:validation:Enum="";info;warn;error
type Severity string

// The severities, lowest first.
const (
	SeverityInfo  Severity = "info"
	SeverityWarn  Severity = "warn"
	SeverityError Severity = "error"
)

// Alert sends news of a release to an AlertProvider.
type Alert struct {
	// Name names this entry in events.
	Name string `json:"name"`
	// Severity is the lowest one delivered. The default is info.
	Severity Severity `json:"severity,omitempty"`
	// ProviderRef names the AlertProvider.
	ProviderRef NamespacedRef `json:"providerRef"`
}

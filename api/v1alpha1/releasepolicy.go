// Package v1alpha1 holds the sluice.dev/v1alpha1 API.
//
// +groupName=sluice.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-dev/sluice/api/v1beta1"
)

// ReleasePolicy sets rules for the releases of many Canaries.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type ReleasePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec has the rules.
	Spec ReleasePolicySpec `json:"spec"`
}

// ReleasePolicySpec picks Canaries, and says what holds for them.
type ReleasePolicySpec struct {
	// NamespaceSelector picks by the labels of the Canary's namespace. By default it picks all.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// Selector picks by the Canary's own labels, which its owner can change. By default it picks all.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Defaults fill in what a Canary's analysis leaves out. Of two policies, the first by name wins.
	Defaults Defaults `json:"defaults,omitempty,omitzero"`
	// Checks are added to those of each Canary.
	Checks Checks `json:"checks,omitempty,omitzero"`
	// Limits bound what a Canary and its operators may do.
	Limits Limits `json:"limits,omitempty,omitzero"`
	// Freezes are times in which no release starts, takes a step or begins its promotion.
	// +kubebuilder:validation:MaxItems=64
	Freezes []Freeze `json:"freezes,omitempty"`
}

// Defaults are fields of a Canary's analysis.
type Defaults struct {
	// Interval is the time between checks.
	Interval string `json:"interval,omitempty"`
	// Threshold is the number of failed checks that rolls back.
	Threshold int `json:"threshold,omitempty"`
	// StepWeights are for a Canary that gives no weights, steps or iterations.
	StepWeights []int `json:"stepWeights,omitempty"`
	// Windows are for a Canary that has none.
	Windows []v1beta1.Window `json:"windows,omitempty"`
	// Metrics are for a Canary that has none.
	Metrics []v1beta1.Metric `json:"metrics,omitempty"`
	// Alerts are for a Canary that has none.
	Alerts []v1beta1.Alert `json:"alerts,omitempty"`
}

// Checks are those that every release must pass.
type Checks struct {
	// Metrics are as in a Canary. A templateRef needs its namespace.
	Metrics []v1beta1.Metric `json:"metrics,omitempty"`
	// Webhooks are as in a Canary. Each is named POLICY/NAME there.
	Webhooks []v1beta1.Webhook `json:"webhooks,omitempty"`
}

// Limits bound releases.
type Limits struct {
	// MaxFirstWeight refuses a Canary whose first traffic is more than this percentage.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	MaxFirstWeight int `json:"maxFirstWeight,omitempty"`
	// MinDuration holds the promotion until so long after the first step began.
	MinDuration string `json:"minDuration,omitempty"`
	// AllowSkipAnalysis, if false, refuses a Canary that sets skipAnalysis.
	AllowSkipAnalysis *bool `json:"allowSkipAnalysis,omitempty"`
	// AllowForce, if false, refuses sluice promote.
	AllowForce *bool `json:"allowForce,omitempty"`
}

// Freeze is a time without releases.
type Freeze struct {
	// From is its first day, such as 2027-12-20, or a time such as 2027-12-20T18:00:00+01:00.
	// +kubebuilder:validation:Pattern=`^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$`
	From string `json:"from"`
	// Until is its last day, or the time at which it ends.
	// +kubebuilder:validation:Pattern=`^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$`
	Until string `json:"until"`
	// TimeZone is the zone of the days, such as Europe/Berlin. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// Reason is shown in the status of each Canary that waits.
	// +kubebuilder:validation:MaxLength=200
	Reason string `json:"reason,omitempty"`
}

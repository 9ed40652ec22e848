package v1beta1

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// ReleaseLabel is on a pod template. Waves take two revisions with the same value for the same release, whatever their images.
const ReleaseLabel = "sluice.dev/release"

// Group is some Canaries of a namespace that are promoted together or not at all.
type Group struct {
	// Name is the same on every member.
	Name string `json:"name"`
	// Members names the Canaries of the group, this one too. The list is the same on every member.
	Members []string `json:"members"`
	// Within is how long the first new revision waits for those of the other members. The default is 30s.
	Within string `json:"within,omitempty"`
}

// Wave is a Canary that must have promoted a release before this one starts it.
type Wave struct {
	// Name is the earlier Canary's name.
	Name string `json:"name"`
	// Namespace is the earlier Canary's namespace. The default is this one's.
	Namespace string `json:"namespace,omitempty"`
	// Cluster is a context in the controller's -clusters file. The default is this cluster.
	Cluster string `json:"cluster,omitempty"`
	// Soak is how long the earlier Canary must have kept the release.
	Soak string `json:"soak,omitempty"`
}

// GroupProgress is how far a member has come in a release of its group.
type GroupProgress string

// The values, in their order. GroupFailed may follow any but the last.
const (
	GroupGathering GroupProgress = "Gathering"
	GroupTesting   GroupProgress = "Testing"
	GroupPassed    GroupProgress = "Passed"
	GroupPromoting GroupProgress = "Promoting"
	GroupPromoted  GroupProgress = "Promoted"
	GroupSucceeded GroupProgress = "Succeeded"
	GroupFailed    GroupProgress = "Failed"
)

// Reached reports whether it is at least another. A failure has reached none.
func (p GroupProgress) Reached(other GroupProgress) bool {
	order := []GroupProgress{GroupGathering, GroupTesting, GroupPassed, GroupPromoting, GroupPromoted, GroupSucceeded}
	return slices.Index(order, p) >= slices.Index(order, other)
}

// GroupStatus is what a member tells the others of the current or last release that it took part in.
type GroupStatus struct {
	// Name is the group's name.
	Name string `json:"name"`
	// Number counts the group's releases. The members with the same one share its outcome.
	Number int64 `json:"number"`
	// Since is when this member joined it.
	Since metav1.MicroTime `json:"since"`
	// Progress is Gathering, Testing, Passed, Promoting, Promoted, Succeeded or Failed.
	Progress GroupProgress `json:"progress"`
	// Cleared is 1 once this member is ready to start its pods, and N+1 once it is ready for step N.
	Cleared int `json:"cleared,omitempty"`
	// With names the other members that take part.
	With []string `json:"with,omitempty"`
	// FailedBy names the member that failed first.
	FailedBy string `json:"failedBy,omitempty"`
}

// Open reports whether there is a release with no outcome yet.
func (g *GroupStatus) Open() bool {
	return g != nil && g.Progress != GroupSucceeded && g.Progress != GroupFailed
}

// WaveState is how an earlier wave stands to a release.
type WaveState string

// The states. The last three let a release start.
const (
	WaveWaiting     WaveState = "Waiting"
	WaveSoaking     WaveState = "Soaking"
	WaveFailed      WaveState = "Failed"
	WaveUnreachable WaveState = "Unreachable"
	WavePassed      WaveState = "Passed"
	WaveNotNeeded   WaveState = "NotNeeded"
	WaveBypassed    WaveState = "Bypassed"
)

// Holds reports whether it keeps a release from starting.
func (s WaveState) Holds() bool { return s != WavePassed && s != WaveNotNeeded && s != WaveBypassed }

// WaveStatus is one entry of analysis.after, for the current or last release.
type WaveStatus struct {
	// Name is such as eu/staging/web.
	Name string `json:"name"`
	// State is Waiting, Soaking, Failed, Unreachable, Passed, NotNeeded or Bypassed.
	State WaveState `json:"state"`
	// Message says why.
	Message string `json:"message,omitempty"`
	// Until is the end of the soak.
	Until *metav1.MicroTime `json:"until,omitempty"`
}

// The reasons that come from groups, waves and policies.
const (
	ReasonGroup       = "WaitingForGroup"
	ReasonGroupFailed = "GroupFailed"
	ReasonWave        = "WaitingForWave"
	ReasonWaveFailed  = "WaveFailed"
	ReasonFrozen      = "Frozen"
	ReasonMinDuration = "MinDuration"
)

// WithinTime is Within, or its default.
func (g *Group) WithinTime() time.Duration {
	within, _ := time.ParseDuration(cmp.Or(g.Within, "30s"))
	return within
}

// SoakTime is Soak, or zero.
func (w Wave) SoakTime() time.Duration {
	soak, _ := time.ParseDuration(w.Soak)
	return soak
}

// Path names the wave for a Canary in a namespace.
func (w Wave) Path(namespace string) string {
	path := cmp.Or(w.Namespace, namespace) + "/" + w.Name
	if w.Cluster != "" {
		return w.Cluster + "/" + path
	}
	return path
}

const (
	maxMembers = 32
	maxWaves   = 16
)

// ValidateOthers checks what a Canary of some name says of other Canaries.
func (s *CanarySpec) ValidateOthers(namespace, name string) (f Findings) {
	const groupField, wavesField = analysisField + ".group", analysisField + ".after"
	together := []string{name}
	checkCanary := func(field, name string) {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			f.Refuse(field, "%.80q cannot name a Canary or a namespace; correct it", name)
		}
	}
	if group := s.Analysis.Group; group != nil && checkLength(&f, groupField+".members", len(group.Members), maxMembers) {
		together = append(together, group.Members...)
		checkCanary(groupField+".name", group.Name)
		checkDuration(&f, groupField+".within", group.Within)
		for i, member := range group.Members {
			checkCanary(indexed(groupField+".members", i), member)
		}
		if !slices.Contains(group.Members, name) {
			f.Refuse(groupField+".members", "lacks this Canary; add %s", name)
		}
		if s.TargetRef.IsStatefulSet() {
			f.Refuse(groupField, "a StatefulSet cannot be taken back once it is promoted; order it with analysis.after instead")
		}
	}
	if !checkLength(&f, wavesField, len(s.Analysis.After), maxWaves) {
		return f
	}
	for i, wave := range s.Analysis.After {
		field := indexed(wavesField, i)
		checkCanary(field+".name", wave.Name)
		checkCanary(field+".namespace", cmp.Or(wave.Namespace, namespace))
		checkName(&f, field+".cluster", wave.Cluster)
		checkDuration(&f, field+".soak", wave.Soak)
		if wave.Cluster == "" && cmp.Or(wave.Namespace, namespace) == namespace && slices.Contains(together, wave.Name) {
			f.Refuse(field, "names this Canary or a member of its group, which is a cycle; remove it")
		}
	}
	return f
}

// Same reports whether two members agree about their group.
func (g *Group) Same(other *Group) bool {
	members := func(g *Group) []string { return slices.Compact(slices.Sorted(slices.Values(g.Members))) }
	return other != nil && g.Name == other.Name && slices.Equal(members(g), members(other))
}

// WaveCycle is what is wrong with an analysis.after that leads back to its own Canary.
const WaveCycle = "the earlier waves wait for this Canary in turn, which is a cycle; remove one entry of it"

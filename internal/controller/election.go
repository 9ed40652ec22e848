package controller

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

const (
	// defaultLease is Flagger's, so that the two never lead at once.
	defaultLease = "flagger-leader-election"
	// shortestLease leaves a renewal time for a slow request.
	shortestLease = 5 * time.Second
)

// election holds the flags of leader election.
type election struct {
	enabled         bool
	namespace, name string
	duration        time.Duration
}

func (e *election) bind(fs *flag.FlagSet) {
	fs.BoolVar(&e.enabled, "enable-leader-election", false, "Let only one replica work at a time.")
	fs.StringVar(&e.namespace, "leader-election-namespace", "kube-system", "Namespace of the lease, unless -namespace is set.")
	fs.StringVar(&e.name, "leader-election-id", "", "Name of the lease. By default "+defaultLease+", followed by a hash of -canary-selector if that is set.")
	fs.DurationVar(&e.duration, "leader-election-lease-duration", 15*time.Second, "How long a standby waits for a leader that has gone silent.")
}

// complete gives each selector a lease of its own: two that shared one would leave the Canaries of one unattended.
func (e *election) complete(namespace string, canaries labels.Selector) error {
	name := defaultLease
	if !canaries.Empty() {
		hash := sha256.Sum256([]byte(canaries.String()))
		name = fmt.Sprintf("%s-%x", name, hash[:4])
	}
	e.namespace, e.name = cmp.Or(namespace, e.namespace), cmp.Or(e.name, name)
	if faults := validation.IsDNS1123Subdomain(e.name); len(faults) > 0 {
		return fmt.Errorf("-leader-election-id: %s", strings.Join(faults, "; "))
	}
	if e.duration < shortestLease {
		return fmt.Errorf("-leader-election-lease-duration is %s; make it at least %s", e.duration, shortestLease)
	}
	return nil
}

// configure keeps the proportions of Kubernetes' own controllers. The manager stops all work before it releases the lease.
func (e *election) configure(o *manager.Options) {
	o.LeaderElection, o.LeaderElectionNamespace, o.LeaderElectionID = e.enabled, e.namespace, e.name
	o.LeaseDuration, o.RenewDeadline, o.RetryPeriod = &e.duration, new(e.duration*2/3), new(min(e.duration*2/15, 2*time.Second))
	o.LeaderElectionReleaseOnCancel = true
	o.Logger = o.Logger.WithSink(quietStop{o.Logger.GetSink()})
}

// quietStop drops the error that the manager logs whenever a replica leaves the election, as each does on SIGTERM.
// A lease that is lost in earnest is not logged there: the manager returns it.
type quietStop struct{ logr.LogSink }

func (q quietStop) Error(err error, msg string, keysAndValues ...any) {
	if err == nil || err.Error() != "leader election lost" {
		q.LogSink.Error(err, msg, keysAndValues...)
	}
}

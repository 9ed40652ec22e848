package controller

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	ctrlcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/controller/monitor"
	"github.com/sluice-dev/sluice/internal/controller/providerstatus"
	"github.com/sluice-dev/sluice/internal/controller/reconcile"
	"github.com/sluice-dev/sluice/internal/core/policy"
	"github.com/sluice-dev/sluice/internal/kube/cluster"
	"github.com/sluice-dev/sluice/internal/outbound/call"
	"github.com/sluice-dev/sluice/internal/version"
	"github.com/sluice-dev/sluice/internal/workload/diagnose"
)

const (
	// minWorkers keeps a few slow writes from delaying other Canaries. A pass never waits for anything else.
	minWorkers = 16
	// A pass is tried again after firstRetry, and at last every lastRetry.
	firstRetry = 5 * time.Millisecond
	lastRetry  = 5 * time.Second
	// passTimeout is far more than a pass takes.
	passTimeout = 2 * time.Minute
)

// reconciler connects the engine to the work queue, the watches and the pool of calls.
type reconciler struct {
	log       logr.Logger
	engine    *reconcile.Engine
	cluster   *cluster.Cluster
	peers     map[string]*cluster.Cluster
	runner    *call.Runner
	pool      *call.Pool
	events    *eventSender
	providers *providerstatus.Keeper
	monitor   *monitor.Monitor
	passes    *watchdog
	backoff   workqueue.TypedRateLimiter[types.NamespacedName]

	mu       sync.Mutex
	memories map[types.NamespacedName]*reconcile.Memory
	// priorities has those of the Canaries that go first.
	priorities map[types.NamespacedName]int
	// queue is nil until this replica leads. The Canaries seen before that wait in early.
	queue priorityqueue.PriorityQueue[ctrlreconcile.Request]
	early map[types.NamespacedName]bool
}

func newReconciler(life context.Context, o *options, config *rest.Config, log logr.Logger) (*reconciler, error) {
	apiFor, remote, err := connect(o, config)
	if err != nil {
		return nil, err
	}
	r := &reconciler{
		log:       log,
		providers: providerstatus.New(log),
		monitor: monitor.New(monitor.Process{
			Version: version.Number(), Provider: o.routers.DefaultProvider, Lease: o.election.namespace + "/" + o.election.name,
		}),
		passes:     newWatchdog(time.Now),
		backoff:    workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](firstRetry, lastRetry),
		memories:   map[types.NamespacedName]*reconcile.Memory{},
		priorities: map[types.NamespacedName]int{},
		early:      map[types.NamespacedName]bool{},
	}
	r.cluster = cluster.New(life, cluster.Options{APIFor: apiFor, Namespace: o.namespace, Canaries: o.canaries, Changed: r.providers.Changed, Wake: r.wake})
	if r.peers, err = r.connectPeers(life, o, apiFor); err != nil {
		return nil, err
	}
	if r.runner, err = call.NewRunner(o.calls, lookup{r.cluster}, config, log); err != nil {
		return nil, err
	}
	if r.events, err = newEventSender(life, config, log); err != nil {
		return nil, err
	}
	pods, err := diagnose.NewReader(config, log)
	if err != nil {
		return nil, err
	}
	r.pool = call.NewPool(r.run, r.wake)
	r.engine = &reconcile.Engine{
		Workloads: o.workloads, Routers: o.routers, Notifiers: r.runner.Notifiers(), PublicKey: r.runner.PublicKey(), Check: r.runner.Check, Remote: remote,
		Diagnose: pods.Diagnose, SpecGeneration: r.cluster.SpecGeneration, MaxReleases: int(o.maxReleases), Started: time.Now(),
	}
	return r, nil
}

// run makes a call, and times it if it is a round of the analysis.
func (r *reconciler) run(ctx context.Context, subject call.Subject, c policy.Call) policy.Result {
	began := time.Now()
	result := r.runner.Run(ctx, subject, c)
	if c.Type == v1beta1.HookRollout && ctx.Err() == nil {
		r.monitor.Round(subject.Canary, time.Since(began))
	}
	return result
}

func (r *reconciler) register(mgr manager.Manager, workers int) error {
	c, err := ctrlcontroller.New("canary", mgr, ctrlcontroller.Options{
		Reconciler: r, MaxConcurrentReconciles: max(workers, minWorkers),
		ReconciliationTimeout: passTimeout, SkipNameValidation: ptr.To(true),
		// The library logs each pass at its debug levels, and ours is the default.
		LogConstructor: func(*ctrlreconcile.Request) logr.Logger { return r.log },
	})
	if err != nil {
		return err
	}
	providers := manager.RunnableFunc(func(ctx context.Context) error {
		r.providers.Run(ctx, r.cluster, r.runner)
		return nil
	})
	return errors.Join(c.Watch(source.Func(r.lead)), mgr.Add(r.pool), mgr.Add(r.runner), mgr.Add(providers))
}

func (r *reconciler) lead(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrlreconcile.Request]) error {
	ordered, ok := queue.(priorityqueue.PriorityQueue[ctrlreconcile.Request])
	if !ok {
		return errors.New("the work queue has no priorities")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for canary := range r.early {
		queue.Add(ctrlreconcile.Request{NamespacedName: canary})
	}
	r.queue, r.early = ordered, nil
	r.monitor.Lead()
	return nil
}

func (r *reconciler) wake(canary types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.queue == nil {
		r.early[canary] = true
		return
	}
	r.queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(r.priorities[canary])}, ctrlreconcile.Request{NamespacedName: canary})
}

// rank puts a Canary whose new revision is being judged or has traffic ahead of the others, so that
// its steps and its rollback do not wait for many releases to start. With no status, the priority stays.
func (r *reconciler) rank(name types.NamespacedName, canary *v1beta1.Canary) *int {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case canary == nil:
	case canary.Status.State.Stage == v1beta1.StageAnalysing || canary.Status.State.Traffic.ReachesCanary():
		r.priorities[name] = 1
	default:
		delete(r.priorities, name)
	}
	return new(r.priorities[name])
}

func (r *reconciler) memory(canary types.NamespacedName) *reconcile.Memory {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.memories[canary] == nil {
		r.memories[canary] = &reconcile.Memory{}
	}
	return r.memories[canary]
}

// Reconcile makes one pass. It returns no error: the queue's own back-off would drop the stored deadline.
func (r *reconciler) Reconcile(ctx context.Context, request ctrlreconcile.Request) (ctrlreconcile.Result, error) {
	name := request.NamespacedName
	defer r.passes.begin(name)()
	pass := r.begin(name)
	outcome := r.engine.Reconcile(ctx, reconcile.Request{
		Cluster: pass.own, Peers: pass.read, Namespace: name.Namespace, Name: name.Name,
		Memory: r.memory(name), Now: time.Now, Results: r.pool.Results(name),
	})
	if outcome.Err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		r.monitor.PassFailed()
		r.log.Error(outcome.Err, "The pass will be tried again", "canary", name.Name+"."+name.Namespace)
	}
	for _, other := range outcome.Others {
		r.wake(other)
	}
	for _, event := range outcome.Events {
		r.events.send(outcome.Canary, event)
		r.runner.Announce(outcome.Canary, event)
	}
	priority := r.rank(name, outcome.Canary)
	switch {
	case outcome.Gone:
		r.forget(name)
	case outcome.Canary != nil:
		pass.end()
		r.monitor.Observe(outcome.Canary, outcome.Concluded)
		r.pool.Sync(name, subjectOf(outcome), outcome.Calls)
	}
	return ctrlreconcile.Result{RequeueAfter: r.delay(name, outcome), Priority: priority}, nil
}

func (r *reconciler) forget(canary types.NamespacedName) {
	r.begin(canary).end()
	r.pool.Sync(canary, call.Subject{}, nil)
	r.monitor.Forget(canary)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.memories, canary)
	delete(r.priorities, canary)
}

// delay is the time until the next pass, or 0 for none.
func (r *reconciler) delay(canary types.NamespacedName, outcome reconcile.Outcome) time.Duration {
	var delay time.Duration
	if !outcome.Wake.IsZero() {
		delay = max(time.Until(outcome.Wake), time.Microsecond)
	}
	if !outcome.Retry {
		r.backoff.Forget(canary)
	} else if retry := r.backoff.When(canary); delay == 0 || retry < delay {
		delay = retry
	}
	return delay
}

func subjectOf(outcome reconcile.Outcome) call.Subject {
	return call.Subject{Canary: outcome.Canary, Expected: outcome.Expected}.Through(outcome.Route)
}

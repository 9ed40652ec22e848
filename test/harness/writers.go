package harness

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Repeat calls write with a pause after each call, until stop is called or the test ends. An error fails the test.
func (a *App) Repeat(pause time.Duration, write func(context.Context) error) (stop func()) {
	// A write is not cancelled by stop, or it could still take effect afterwards.
	running, cancel := context.WithCancel(a.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for running.Err() == nil {
			if err := write(a.t.Context()); err != nil && a.t.Context().Err() == nil {
				a.t.Errorf("the other writer failed: %v", err)
				return
			}
			select {
			case <-running.Done():
			case <-time.After(pause):
			}
		}
	}()
	stop = func() { cancel(); <-done }
	a.t.Cleanup(stop)
	return stop
}

// Touch annotates an object as another controller would, if it exists.
func (a *App) Touch(ctx context.Context, kind Kind, name string) error {
	o := kind.New()
	o.SetNamespace(a.Namespace)
	o.SetName(name)
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"example.com/touched":%q}}}`, time.Now().Format(time.RFC3339Nano))
	return client.IgnoreNotFound(a.Sandbox.Client.Patch(ctx, o, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("toucher")))
}

// KeepTouching calls [App.Touch] again and again. It lets a Deployment's own controller answer each time: on a
// busy machine that would otherwise lose every race to store a status, and no rollout would ever be seen to end.
func (a *App) KeepTouching(kind Kind, names ...string) (stop func()) {
	touch := func(ctx context.Context, name string) error {
		if kind == Deployments {
			var d appsv1.Deployment
			if err := a.Sandbox.Client.Get(ctx, a.Key(name), &d); err != nil || d.Status.ObservedGeneration < d.Generation {
				return client.IgnoreNotFound(err)
			}
		}
		return a.Touch(ctx, kind, name)
	}
	return a.Repeat(200*time.Millisecond, func(ctx context.Context) error {
		for _, name := range names {
			if err := touch(ctx, name); err != nil {
				return err
			}
		}
		return nil
	})
}

// KeepApplying applies manifests again and again under a field manager, as a GitOps tool that heals drift does.
func (a *App) KeepApplying(manager string, pause time.Duration, manifests string) (stop func()) {
	return a.Repeat(pause, func(ctx context.Context) error {
		return a.Sandbox.Apply(ctx, a.Namespace, manager, a.expand(manifests))
	})
}

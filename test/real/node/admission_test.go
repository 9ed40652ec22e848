//go:build real && linux

package node

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/test/harness"
)

// It stops the controller's pods, so no other test may run meanwhile.
func TestAServiceThatIsAppliedWhileAControllerPodIsEvictedKeepsItsSelector(t *testing.T) {
	a := ordinary(t)
	a.Apply(harness.UsersService)
	a.Start()
	var controllers corev1.PodList
	a.Must(a.Sandbox.Client.List(t.Context(), &controllers, client.InNamespace(sandbox.ControllerNamespace)))
	if len(controllers.Items) == 0 {
		t.Fatal("the controller has no pod")
	}

	writes := 0
	stop := a.Repeat(time.Millisecond, func(ctx context.Context) error {
		var stored corev1.Service
		writes++
		err := a.UpdateAs(ctx, "user", "web", &stored, func() { stored.Spec.Selector = map[string]string{"app": "web"} })
		if err == nil && stored.Spec.Selector["app"] != "web-primary" {
			return fmt.Errorf("write %d was stored with the selector %v", writes, stored.Spec.Selector)
		}
		return err
	})
	for _, pod := range controllers.Items {
		a.Must(a.Sandbox.Client.Delete(t.Context(), &pod))
		a.Eventually("the pod to go", func() error {
			if err := a.Sandbox.Client.Get(t.Context(), client.ObjectKeyFromObject(&pod), &pod); !apierrors.IsNotFound(err) {
				return errors.Join(errors.New("it is still there"), err)
			}
			return nil
		})
		_, err := a.Kubectl("rollout", "status", "deployment/sluice", "--namespace", sandbox.ControllerNamespace)
		a.Must(err)
	}
	stop()
	t.Logf("%d writes while %d pods were replaced", writes, len(controllers.Items))
}

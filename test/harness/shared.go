package harness

import (
	"context"
	"sync"
	"testing"

	"github.com/sluice-dev/sluice/internal/dev/sandbox"
)

// SharedWith returns a function that gives the package's sandbox, once start has run in it for the first test that asks.
func SharedWith(start func(context.Context, *sandbox.Sandbox) error) func(*testing.T) *sandbox.Sandbox {
	var once sync.Once
	var err error
	return func(t *testing.T) *sandbox.Sandbox {
		t.Helper()
		s := sandbox.Shared(t)
		if once.Do(func() { err = start(t.Context(), s) }); err != nil {
			t.Fatal(err)
		}
		return s
	}
}

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sluice-dev/sluice/internal/router/providers"
)

func TestThePageIsCurrentAndHasAnExampleOfEachRouter(t *testing.T) {
	const root = "../../.."
	want, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(root, page)); err != nil || string(got) != want {
		t.Errorf("%s is stale; run make generate (error %v)", page, err)
	}
	var examples strings.Builder
	for _, path := range regexp.MustCompile(`examples/routers/[\w-]+\.yaml`).FindAllString(want, -1) {
		example, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			t.Fatal(err)
		}
		examples.Write(example)
	}
	for _, name := range providers.Names() {
		if family, _, _ := strings.Cut(name, ":"); !strings.Contains(examples.String(), "\n  provider: "+family) {
			t.Errorf("%s links to no example of %s", page, family)
		}
	}
}

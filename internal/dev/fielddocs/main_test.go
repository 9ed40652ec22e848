package main

import (
	"os"
	"strings"
	"testing"
)

func TestReferenceIsCurrentAndExplainsEveryField(t *testing.T) {
	text, err := reference()
	if err != nil {
		t.Fatal(err)
	}
	if stored, err := os.ReadFile("../../../docs/reference/fields.md"); err != nil || string(stored) != text {
		t.Errorf("docs/reference/fields.md is stale (%v): run make generate", err)
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "- ") && strings.Contains(line, "):") {
			t.Errorf("a field has no comment that starts with its name: %s", line)
		}
	}
}

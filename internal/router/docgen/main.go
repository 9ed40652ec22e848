// Command docgen fills the marked parts of docs/releases/routers.md from the routers' code.
package main

//go:generate go run . ../../..

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

const page = "docs/releases/routers.md"

// marked finds a generated part, and its name.
var marked = regexp.MustCompile(`(?s)<!-- generated: (\S+) -->\n.*?<!-- end -->`)

var tables = map[string]func() string{"features": featureTable, "fields": fieldTable}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: docgen REPOSITORY")
	}
	text, err := generate(os.Args[1])
	if err == nil {
		err = os.WriteFile(filepath.Join(os.Args[1], page), []byte(text), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// generate returns the page with each marked part written afresh.
func generate(root string) (string, error) {
	text, failures := os.ReadFile(filepath.Join(root, page))
	filled := marked.ReplaceAllStringFunc(string(text), func(old string) string {
		name := marked.FindStringSubmatch(old)[1]
		table, known := tables[name]
		if !known {
			failures = errors.Join(failures, fmt.Errorf("%s: there is no table %q", page, name))
			return old
		}
		return fmt.Sprintf("<!-- generated: %s -->\n%s<!-- end -->", name, table())
	})
	return filled, failures
}

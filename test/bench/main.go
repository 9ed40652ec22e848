// Command bench measures the controller in the sandbox, prints the table of docs/internals/performance.md, and fails if a target is missed.
//
// It has these parts:
//
//   - release times one release behind Traefik, whose acknowledgement each step waits for, from the edit until Succeeded is seen.
//     It has its own sandbox, and runs while the small fleet is idle.
//   - pods counts the pods of the new image in two releases of an application with 20 pods.
//   - small leaves 200 Canaries alone for a minute, but for one scrape of /metrics. Then it times 11 edits, from sending each until
//     the API server has answered the scale-up, and takes the median. Targets begin with no replicas.
//   - unrelated adds 500 each of pods, Secrets and ConfigMaps, of 32 KiB. Their cost is below the noise of resident memory, so the
//     figure is twice the growth of the live heap.
//   - large grows the fleet to 10,000, which takes most of the time and memory, and measures memory and edits. It restarts the
//     controller and measures both again.
//   - burst starts 100 releases at once, under the restarted controller. A step runs from its write of the route to the next, or to
//     the write of the primary.
//
// Choose parts and sizes with the flags that -h lists:
//
//	make bench BENCH='-parts burst -large 500 -releases 50'
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sluice-dev/sluice/internal/dev/sandbox"
)

// The parts. All but the first share one growing fleet.
const (
	partRelease   = "release"
	partPods      = "pods"
	partSmall     = "small"
	partUnrelated = "unrelated"
	partLarge     = "large"
	partBurst     = "burst"
)

var allParts = []string{partRelease, partPods, partSmall, partUnrelated, partLarge, partBurst}

// patience bounds each wait. It is for a busy machine.
const patience = 20 * time.Minute

type options struct {
	parts                  []string
	small, large, releases int
	edits, unrelated       int
	interval, idle         time.Duration
	profiles               string
	requests               bool
}

func (o options) has(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(o.parts, part) })
}

func parseOptions() (options, error) {
	var o options
	parts := flag.String("parts", strings.Join(allParts, ","), "What to measure.")
	flag.IntVar(&o.small, "small", 200, "Canaries in the small fleet.")
	flag.IntVar(&o.large, "large", 10000, "Canaries in the large fleet.")
	flag.IntVar(&o.releases, "releases", 100, "Releases at once in the large fleet.")
	flag.IntVar(&o.edits, "edits", 11, "Edits that are timed in each fleet.")
	flag.IntVar(&o.unrelated, "unrelated", 500, "Unrelated pods, and as many Secrets and ConfigMaps.")
	flag.DurationVar(&o.interval, "interval", 10*time.Second, "The Canaries' interval.")
	flag.DurationVar(&o.idle, "idle", time.Minute, "How long the small fleet is watched at rest.")
	flag.StringVar(&o.profiles, "profiles", "", "A folder for the controller's CPU and heap profiles.")
	flag.BoolVar(&o.requests, "requests", false, "List the requests of the single release.")
	flag.Parse()
	o.parts = strings.Split(*parts, ",")
	for _, part := range o.parts {
		if !slices.Contains(allParts, part) {
			return o, fmt.Errorf("-parts: there is no %q; choose from %v", part, allParts)
		}
	}
	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case min(o.small, o.large, o.releases, o.edits, o.unrelated) < 1 || min(o.interval, o.idle) < time.Second:
		return o, errors.New("counts must be at least 1, and times at least 1s")
	case o.has(partSmall) && o.small < o.edits:
		return o, errors.New("-small must be at least -edits")
	case o.has(partLarge, partBurst) && o.large < o.releases+3*o.edits:
		return o, errors.New("-large must be at least -releases and three times -edits together")
	case o.has(partSmall, partUnrelated) && o.has(partLarge, partBurst) && o.large < o.small:
		return o, errors.New("-large must be at least -small")
	}
	return o, nil
}

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// bench is one run.
type bench struct {
	options
	report
}

func run(ctx context.Context) error {
	o, err := parseOptions()
	if err != nil {
		return err
	}
	if err := sandbox.Enter(ctx, sandbox.Options{Gateway: o.has(partRelease), BuildSluice: true}); err != nil {
		return err
	}
	b, began := &bench{options: o}, time.Now()
	if o.has(partRelease) && !o.has(partSmall) {
		err = b.measureRelease(ctx)
	}
	if err == nil && o.has(partPods) {
		err = b.measurePods(ctx)
	}
	if err == nil && o.has(partSmall, partUnrelated, partLarge, partBurst) {
		err = b.measureFleets(ctx)
	}
	log.Printf("The run took %s", time.Since(began).Round(time.Second))
	fmt.Print(b.markdown())
	if err == nil && len(b.missed()) > 0 {
		return errors.New("a target is missed")
	}
	return err
}

// Command judgebench prints the figures of docs/internals/statistics.md, and fails if the comparison misses one of its targets.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/sim/trial"
)

// publishedSeed was not used in choosing the rules. Seeds below 1000 were.
const publishedSeed = 270101

const (
	baseline = 0.001
	// horizon is longer than any release here takes.
	horizon = 30 * time.Minute
)

var rates = []float64{5, 50, 500}

type scenario struct {
	name string
	// bad says that the right verdict is a rollback.
	bad bool
	trial.Scenario
}

func failing(share float64) trial.Scenario { return trial.Scenario{Baseline: baseline, Canary: share} }

func with(s trial.Scenario, incidents func(*rand.Rand) []trial.Incident) trial.Scenario {
	s.Incidents = incidents
	return s
}

var (
	healthy   = scenario{"No regression (false rollback)", false, failing(baseline)}
	small     = scenario{"Errors 0.5% (missed)", true, failing(0.005)}
	medium    = scenario{"Errors 2% (missed)", true, failing(0.02)}
	large     = scenario{"Errors 20% (missed)", true, failing(0.2)}
	outage    = scenario{"Shared outage (false rollback)", false, with(failing(baseline), sharedOutage)}
	mainCases = []scenario{
		healthy, small, medium, large, outage,
		{"Bursts (false rollback)", false, with(failing(baseline), bursts(10*time.Second, 10*time.Minute, trial.Canary, trial.Primary))},
	}
	harderCases = []scenario{
		{"False: 60 s bursts, one per pod per hour", false, with(failing(baseline), bursts(time.Minute, time.Hour, trial.Canary, trial.Primary))},
		{"False: the 10 s bursts spread over all pods of one side", false, with(failing(baseline), spreadBursts)},
		{"Missed: 2% errors only from weight 40", true, trial.Scenario{Baseline: baseline, Canary: 0.02, FromWeight: 40}},
		{"Missed: only the canary bursts, once per pod per 4 min", true, with(failing(baseline), bursts(10*time.Second, 4*time.Minute, trial.Canary))},
		{"Missed: 2% errors while one primary pod fails 8%", true, with(failing(0.02), sickPod(trial.Primary))},
		{"Missed: one canary pod fails 8%", true, with(failing(baseline), sickPod(trial.Canary))},
	}
)

func onAllPods(incident trial.Incident, sides ...int) (all []trial.Incident) {
	for _, incident.Side = range sides {
		for incident.Pod = range trial.Pods {
			all = append(all, incident)
		}
	}
	return all
}

func sharedOutage(random *rand.Rand) []trial.Incident {
	from := time.Duration(random.Int64N(int64(2 * time.Minute)))
	return onAllPods(trial.Incident{From: from, To: from + 3*time.Minute, Share: 0.2}, trial.Canary, trial.Primary)
}

// arrivals draws times that lie some time apart on average.
func arrivals(random *rand.Rand, apart time.Duration) (times []time.Duration) {
	for at := -time.Minute; ; {
		if at += time.Duration(random.ExpFloat64() * float64(apart)); at > horizon {
			return times
		}
		times = append(times, at)
	}
}

func bursts(length, apart time.Duration, sides ...int) func(*rand.Rand) []trial.Incident {
	return func(random *rand.Rand) (all []trial.Incident) {
		for _, pod := range onAllPods(trial.Incident{Share: 0.3}, sides...) {
			for _, pod.From = range arrivals(random, apart) {
				pod.To = pod.From + length
				all = append(all, pod)
			}
		}
		return all
	}
}

func spreadBursts(random *rand.Rand) (all []trial.Incident) {
	for _, side := range []int{trial.Canary, trial.Primary} {
		for _, from := range arrivals(random, 10*time.Minute/trial.Pods) {
			all = append(all, onAllPods(trial.Incident{From: from, To: from + 10*time.Second, Share: 0.3 / trial.Pods}, side)...)
		}
	}
	return all
}

func sickPod(side int) func(*rand.Rand) []trial.Incident {
	return func(*rand.Rand) []trial.Incident { return []trial.Incident{{Side: side, To: horizon, Share: 0.08}} }
}

// The judges, in the order of the columns.
const (
	compared = iota
	threshold5
	threshold2
)

func analysisOf(judge int) v1beta1.Analysis {
	analysis := v1beta1.Analysis{
		Interval: "1m", StepWeight: 10, MaxWeight: 50, Threshold: 5,
		Metrics: []v1beta1.Metric{{Name: v1beta1.RequestSuccessRate, Threshold: 99}, {Name: v1beta1.RequestDuration, Threshold: 500}},
	}
	switch judge {
	case compared:
		analysis.Compare = &v1beta1.Compare{}
	case threshold2:
		analysis.Threshold = 2
	}
	return analysis
}

type bench struct {
	runs  int
	seed  uint64
	cells map[string]trial.Summary
}

func (b *bench) measure(s scenario, rps float64, judge int) trial.Summary {
	key := fmt.Sprint(s.name, rps, judge)
	if _, known := b.cells[key]; !known {
		s.RPS = rps
		ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
		summary, err := trial.Measure(ctx, analysisOf(judge), s.Scenario, b.runs, b.seed)
		if cancel(); err != nil {
			log.Fatal(err)
		}
		b.cells[key] = summary
	}
	return b.cells[key]
}

// wrong is the percentage of wrong verdicts.
func (b *bench) wrong(s scenario, rps float64, judge int) float64 {
	count := b.measure(s, rps, judge).RolledBack
	if s.bad {
		count = b.runs - count
	}
	return 100 * float64(count) / float64(b.runs)
}

func short(percent float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", percent), ".0") }

func (b *bench) cell(s scenario, rps float64, judge int) string {
	summary := b.measure(s, rps, judge)
	text := fmt.Sprintf("%s%% / %.0f s", short(b.wrong(s, rps, judge)), summary.Took.Seconds())
	if s.bad && summary.RolledBack > 0 {
		text += fmt.Sprintf(" / %.0f", summary.Cost)
	}
	return text
}

func (b *bench) printMain() {
	fmt.Println("| Scenario (wrong verdict) | req/s | Comparison | Threshold 5 | Threshold 2 |\n|---|---|---|---|---|")
	for _, s := range mainCases {
		label := s.name
		for _, rps := range rates {
			fmt.Printf("| %s | %v |", label, rps)
			for judge := range threshold2 + 1 {
				fmt.Printf(" %s |", b.cell(s, rps, judge))
			}
			fmt.Println()
			label = ""
		}
	}
}

func byRate(percent func(rps float64) float64) string {
	var cells []string
	for _, rps := range rates {
		cells = append(cells, short(percent(rps)))
	}
	return strings.Join(cells, ", ")
}

func (b *bench) printHarder() {
	fmt.Println("\n| Percent wrong at 5, 50 and 500 req/s | Comparison | Threshold 5 | Threshold 2 |\n|---|---|---|---|")
	for _, s := range harderCases {
		fmt.Printf("| %s |", s.name)
		for judge := range threshold2 + 1 {
			fmt.Printf(" %s |", byRate(func(rps float64) float64 { return b.wrong(s, rps, judge) }))
		}
		fmt.Println()
	}
	for _, s := range []scenario{
		{"A healthy canary", false, healthy.Scenario}, {"One worse by exactly the tolerance", false, failing(baseline + 0.001)},
		{"One worse by exactly the margin", false, failing(baseline + 0.0025)},
	} {
		share := func(count func(trial.Summary) int) string {
			return byRate(func(rps float64) float64 { return 100 * float64(count(b.measure(s, rps, compared))) / float64(b.runs) })
		}
		fmt.Printf("\n- %s: proven in %s percent of runs, rolled back in %s.", s.name,
			share(func(s trial.Summary) int { return s.Proven }), share(func(s trial.Summary) int { return s.RolledBack }))
	}
	fmt.Println()
}

func (b *bench) missedTargets() (missed []string) {
	expect := func(holds bool, rps float64, target string) {
		if !holds {
			missed = append(missed, fmt.Sprintf("at %v req/s: %s", rps, target))
		}
	}
	for _, rps := range rates[1:] {
		cheap := b.wrong(large, rps, compared) == 0 && b.measure(large, rps, compared).Cost <= b.measure(large, rps, threshold5).Cost/5
		expect(cheap, rps, "20% errors cost at most a fifth of what threshold 5 costs")
		expect(b.wrong(healthy, rps, compared) <= 1, rps, "a healthy canary is rolled back in at most 1% of runs")
		expect(b.wrong(outage, rps, compared) <= 1, rps, "a shared outage causes a rollback in at most 1% of runs")
	}
	for _, s := range slices.Concat(mainCases, harderCases) {
		for _, rps := range rates {
			if wrong := b.wrong(s, rps, compared); !s.bad && strings.Contains(strings.ToLower(s.name), "bursts") {
				expect(wrong <= b.wrong(s, rps, threshold5), rps, s.name+": no more often than by threshold 5")
				expect(wrong <= 2 || strings.Contains(s.name, "all pods"), rps, s.name+": in at most 2% of runs")
			}
		}
	}
	for _, c := range conditions {
		expect(b.wrong(c.of(healthy), conditionsRate, compared) <= 1, conditionsRate, c.name+": a healthy canary is rolled back in at most 1% of runs")
		expect(b.wrong(c.of(large), conditionsRate, compared) == 0, conditionsRate, c.name+": 20% bad requests are always caught")
	}
	expect(b.wrong(small, 500, compared) <= 5, 500, "errors of 0.5% are caught in at least 95% of runs")
	return missed
}

func main() {
	b := &bench{cells: map[string]trial.Summary{}}
	flag.IntVar(&b.runs, "runs", 2000, "Releases for each cell.")
	flag.Uint64Var(&b.seed, "seed", publishedSeed, "Seed of the traffic.")
	if flag.Parse(); b.runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	b.printMain()
	b.printHarder()
	b.printConditions()
	if missed := b.missedTargets(); len(missed) > 0 {
		fmt.Fprintln(os.Stderr, "Missed "+strings.Join(missed, "\nMissed "))
		os.Exit(1)
	}
}

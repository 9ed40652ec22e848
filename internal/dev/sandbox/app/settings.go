package app

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// VersionVariable is where an image of the application holds its tag.
const VersionVariable = "VERSION"

// Probe names one of the application's two health paths.
type Probe string

// The values of FAIL_PROBE.
const (
	Readiness Probe = "readiness" // /readyz
	Liveness  Probe = "liveness"  // /healthz
)

// Settings is the behaviour that a manifest chooses through environment variables.
type Settings struct {
	ErrorRate   float64       // ERROR_RATE: this share of requests, from 0 to 1 and evenly spaced, gets status 500.
	Latency     time.Duration // LATENCY: each request takes this long.
	ColdFor     time.Duration // COLD_FOR: each request takes 700 ms more, for this long after the start.
	Startup     time.Duration // STARTUP: the pod refuses connections for this long.
	NeverStarts bool          // STARTUP=never
	// SHUTDOWN_DELAY: a deleted pod serves for this long after any preStop sleep, and then finishes its requests.
	// On the stand-in, a pod with a delay or a sleep also serves until the Services and Traefik have dropped it.
	ShutdownDelay time.Duration

	// The rest matters only on a real node.
	FailingProbe Probe  // FAIL_PROBE: this probe fails.
	ExitCode     int    // EXIT_CODE: the container ends at its start, with this code.
	ExitMessage  string // EXIT_MESSAGE: its termination message.
	AllocateMiB  int    // ALLOCATE_MIB: it takes this much memory.
}

// ParseSettings reads Settings from a container's environment.
func ParseSettings(env map[string]string) (Settings, error) {
	s := Settings{NeverStarts: env["STARTUP"] == "never"}
	if text := env["ERROR_RATE"]; text != "" {
		rate, err := strconv.ParseFloat(text, 64)
		if valid := err == nil && rate >= 0 && rate <= 1; !valid {
			return s, fmt.Errorf("ERROR_RATE is %q, want a number from 0 to 1", text)
		}
		s.ErrorRate = rate
	}
	for name, field := range map[string]*time.Duration{"LATENCY": &s.Latency, "COLD_FOR": &s.ColdFor, "STARTUP": &s.Startup, "SHUTDOWN_DELAY": &s.ShutdownDelay} {
		if env[name] == "" || name == "STARTUP" && s.NeverStarts {
			continue
		}
		d, err := time.ParseDuration(env[name])
		if err != nil || d < 0 {
			return s, fmt.Errorf("%s is %q, want a duration such as 200ms", name, env[name])
		}
		*field = d
	}
	err := s.parseFaults(env)
	return s, err
}

func (s *Settings) parseFaults(env map[string]string) error {
	s.FailingProbe, s.ExitMessage = Probe(env["FAIL_PROBE"]), env["EXIT_MESSAGE"]
	if p := s.FailingProbe; p != "" && p != Readiness && p != Liveness {
		return fmt.Errorf("FAIL_PROBE is %q, want %s or %s", p, Readiness, Liveness)
	}
	for _, number := range []struct {
		name  string
		field *int
		most  int
	}{{"EXIT_CODE", &s.ExitCode, 255}, {"ALLOCATE_MIB", &s.AllocateMiB, 1024}} {
		text := env[number.name]
		if text == "" {
			continue
		}
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > number.most {
			return fmt.Errorf("%s is %q, want a whole number from 1 to %d", number.name, text, number.most)
		}
		*number.field = n
	}
	return nil
}

// Version returns the tag of an image, or its digest if it has only that.
func Version(image string) string {
	name, digest, pinned := strings.Cut(image, "@")
	if _, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":"); tagged {
		return tag
	}
	if pinned {
		return digest
	}
	return "latest"
}

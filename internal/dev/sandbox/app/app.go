// Package app is the sample application that every pod in the sandbox runs. [Settings] lists its variables. They may come from
// ConfigMaps and Secrets, which are read when the pod starts. A pod waits for a required one that is missing.
//
// It speaks HTTP/1.1 and h2c, and answers gRPC health checks. Each answer has the headers X-Version, the image's tag, and X-Pod, and
// a [Reply] as its body. /fail always fails. /healthz and /readyz ignore ERROR_RATE and LATENCY. /metrics has the histogram
// http_request_duration_seconds by status, to which Prometheus adds kubernetes_namespace and kubernetes_pod_name.
package app

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Identity says which pod answers, and what it was started with.
type Identity struct {
	Version   string            `json:"version"`
	Pod       string            `json:"pod"`
	Namespace string            `json:"namespace"`
	Env       map[string]string `json:"env"`
	// Files holds the content of ConfigMap and Secret volumes, by "volume/path".
	Files map[string]string `json:"files,omitempty"`
}

// Reply is the JSON body of the application's answers.
type Reply struct {
	Identity
	Method  string      `json:"method"`
	Host    string      `json:"host"`
	URI     string      `json:"uri"`
	Headers http.Header `json:"headers"`
}

// App serves one pod's requests.
type App struct {
	identity  Identity
	settings  Settings
	warmAt    time.Time
	requests  atomic.Uint64
	unready   atomic.Bool
	durations *prometheus.HistogramVec
	metrics   http.Handler
}

// New returns an application that is ready.
func New(identity Identity, settings Settings) *App {
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "http_request_duration_seconds",
		Help: "Time taken to answer a request.",
	}, []string{"status"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(durations)
	return &App{identity: identity, settings: settings, warmAt: time.Now().Add(settings.ColdFor), durations: durations, metrics: promhttp.HandlerFor(registry, promhttp.HandlerOpts{})}
}

// Metrics collects what the application serves at /metrics.
func (a *App) Metrics() prometheus.Collector { return a.durations }

// SetReady chooses between serving and answering 503.
func (a *App) SetReady(ready bool) { a.unready.Store(!ready) }

// Server returns a server for the application that speaks HTTP/1.1 and h2c.
func (a *App) Server() *http.Server {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{Handler: a, Protocols: &protocols}
}

func (a *App) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/metrics" {
		a.metrics.ServeHTTP(w, r)
		return
	}
	began := time.Now()
	_, _ = io.Copy(io.Discard, r.Body)
	status := a.work(r)
	w.Header().Set("X-Version", a.identity.Version)
	w.Header().Set("X-Pod", a.identity.Pod)
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
		answerGRPC(w, r, status)
	} else {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(Reply{Identity: a.identity, Method: r.Method, Host: r.Host, URI: r.RequestURI, Headers: r.Header})
	}
	a.durations.WithLabelValues(strconv.Itoa(status)).Observe(time.Since(began).Seconds())
}

// coldLatency stands for empty caches.
const coldLatency = 700 * time.Millisecond

var probes = map[string]Probe{"/readyz": Readiness, "/healthz": Liveness}

// work takes as long as the request should, and returns its status.
func (a *App) work(r *http.Request) int {
	if a.unready.Load() {
		return http.StatusServiceUnavailable
	}
	if probe, ok := probes[r.URL.Path]; ok {
		if probe == a.settings.FailingProbe {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	}
	if r.URL.Path == "/fail" {
		return http.StatusInternalServerError
	}
	// A request fails whenever the errors owed reach a whole number, which spaces them evenly.
	n := float64(a.requests.Add(1))
	fails := math.Floor(n*a.settings.ErrorRate) > math.Floor((n-1)*a.settings.ErrorRate)
	latency := a.settings.Latency
	if time.Now().Before(a.warmAt) {
		latency += coldLatency
	}
	select {
	case <-time.After(latency):
	case <-r.Context().Done():
	}
	if fails {
		return http.StatusInternalServerError
	}
	return http.StatusOK
}

// answerGRPC implements the one method grpc.health.v1.Health/Check.
func answerGRPC(w http.ResponseWriter, r *http.Request, status int) {
	const ok, unimplemented, internal, unavailable = "0", "12", "13", "14"
	w.Header().Set("Content-Type", "application/grpc")
	switch {
	case status == http.StatusServiceUnavailable:
		w.Header().Set("Grpc-Status", unavailable)
	case status != http.StatusOK:
		w.Header().Set("Grpc-Status", internal)
	case r.URL.Path != "/grpc.health.v1.Health/Check":
		w.Header().Set("Grpc-Status", unimplemented)
	default:
		w.Header().Set("Trailer", "Grpc-Status")
		// An uncompressed frame of two bytes: field 1 is SERVING.
		_, _ = w.Write([]byte{0, 0, 0, 0, 2, 0x08, 0x01})
		_ = http.NewResponseController(w).Flush()
		w.Header().Set("Grpc-Status", ok)
	}
}

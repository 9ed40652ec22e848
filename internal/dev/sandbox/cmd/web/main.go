// Command web is the sample application as a program, for the real node's image.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/sluice-dev/sluice/internal/dev/sandbox/app"
)

const (
	terminationLog = "/dev/termination-log"
	namespaceFile  = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
	// finishTimeout bounds the wait for requests in flight.
	finishTimeout = time.Minute
)

func main() {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	settings, err := app.ParseSettings(env)
	if err != nil {
		exit(1, err.Error())
	}
	for settings.NeverStarts {
		time.Sleep(time.Hour)
	}
	time.Sleep(settings.Startup)
	if settings.ExitCode != 0 {
		exit(settings.ExitCode, settings.ExitMessage)
	}
	held := allocate(settings.AllocateMiB)
	if err := serve(env, settings); err != nil {
		exit(1, err.Error())
	}
	runtime.KeepAlive(held)
}

func exit(code int, message string) {
	fmt.Fprintln(os.Stderr, message)
	if log, err := os.OpenFile(terminationLog, os.O_WRONLY, 0); err == nil {
		_, _ = log.WriteString(message)
	}
	os.Exit(code)
}

// allocate writes to each page, since only that counts against a limit.
func allocate(mib int) []byte {
	memory := make([]byte, mib<<20)
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	return memory
}

func serve(env map[string]string, settings app.Settings) error {
	namespace, _ := os.ReadFile(namespaceFile) // missing in a pod with no token
	server := app.New(app.Identity{Version: env[app.VersionVariable], Pod: env["HOSTNAME"], Namespace: string(namespace), Env: env}, settings).Server()
	server.Addr = ":" + cmp.Or(env["PORT"], "9898")
	if settings.ShutdownDelay == 0 {
		// As in most applications, SIGTERM has no handler and ends the process at once.
		return server.ListenAndServe()
	}
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	finished := make(chan error, 1)
	go func() {
		<-terminated
		time.Sleep(settings.ShutdownDelay)
		ctx, cancel := context.WithTimeout(context.Background(), finishTimeout)
		defer cancel()
		finished <- server.Shutdown(ctx)
	}()
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-finished
}

// Package admission serves the mutating webhook that keeps Sluice's fields in place while others write the objects that it has adopted.
// It never refuses a write.
package admission

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload"
)

// timeout is within that of the shipped configuration.
const timeout = 4 * time.Second

// Admit returns what a write should store.
type Admit func(context.Context, workload.Write) (*object.Object, error)

// Serve answers the API server on a port until ctx ends.
func Serve(ctx context.Context, port string, certificate tls.Certificate, admit Admit, log logr.Logger) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+port)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: renewing(&admission.Webhook{
			Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
				return review(ctx, request, admit, log)
			}),
			RecoverPanic:   new(false), // it would refuse the write, and a broken connection does not
			LogConstructor: func(logr.Logger, *admission.Request) logr.Logger { return logr.Discard() },
		}),
		ConnContext: func(ctx context.Context, _ net.Conn) context.Context {
			return context.WithValue(ctx, openedKey{}, time.Now())
		},
		TLSConfig:   &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
		ReadTimeout: 2 * timeout, WriteTimeout: 2 * timeout, IdleTimeout: 2 * time.Minute,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			log.Error(err, "The admission webhook has stopped")
		}
	}()
	return nil
}

// connectionAge is well within the sleep of a deleted pod.
const connectionAge = time.Second

type openedKey struct{}

// renewing has the API server leave a connection once it is old. A busy one would stay with a deleted pod,
// and the call under way at that pod's end would let a write through unchanged.
func renewing(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if opened, _ := r.Context().Value(openedKey{}).(time.Time); time.Since(opened) > connectionAge {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

func review(ctx context.Context, request admission.Request, admit Admit, log logr.Logger) admission.Response {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var options metav1.UpdateOptions
	old, written := object.Parse(string(request.OldObject.Raw)), object.Parse(string(request.Object.Raw))
	if old == nil || written == nil || json.Unmarshal(request.Options.Raw, &options) != nil {
		return admission.Allowed("")
	}
	if request.Kind.Kind == object.Canary.Kind {
		named := withActor(&object.Object{Object: old}, &object.Object{Object: written}, request.UserInfo.Username)
		return admission.PatchResponseFromRaw(request.Object.Raw, []byte(object.JSON(named.Object)))
	}
	next, err := admit(ctx, workload.Write{Old: &object.Object{Object: old}, New: &object.Object{Object: written}, Manager: options.FieldManager})
	if err != nil {
		log.Error(err, "A write is admitted as it is", "kind", request.Kind.Kind, "name", request.Name+"."+request.Namespace)
		return admission.Allowed("")
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, []byte(object.JSON(next.Object)))
}

// withActor names the user of a request that was made with kubectl alone. A name that they wrote stays, for the admission policy to judge.
func withActor(old, written *object.Object, user string) *object.Object {
	was, is := object.Annotation(old, v1beta1.ActorAnnotation), object.Annotation(written, v1beta1.ActorAnnotation)
	if object.Annotation(written, v1beta1.ActionAnnotation) == object.Annotation(old, v1beta1.ActionAnnotation) {
		user = was
	}
	if is != "" && is != was {
		return written
	}
	return object.Annotate(written, v1beta1.ActorAnnotation, user)
}

package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/sluice-dev/sluice/internal/controller/reconcile"
	"github.com/sluice-dev/sluice/internal/kube/cluster"
	"github.com/sluice-dev/sluice/internal/kube/object"
)

// remoteTimeout limits the one read of another cluster that a pass waits for.
const remoteTimeout = 3 * time.Second

// connectPeers returns the clusters in which other Canaries are read, by name. This one's is "".
func (r *reconciler) connectPeers(life context.Context, o *options, local func(object.Kind) *cluster.API) (map[string]*cluster.Cluster, error) {
	peers := map[string]*cluster.Cluster{"": r.cluster}
	if !o.canaries.Empty() {
		// A member may belong to another controller.
		peers[""] = cluster.New(life, cluster.Options{APIFor: local, Namespace: o.namespace, Wake: r.wake, PeersOnly: true})
	}
	if o.clusters == "" {
		return peers, nil
	}
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: o.clusters}
	file, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("-clusters: %w", err)
	}
	for name := range file.Contexts {
		config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
		var api *cluster.API
		if err == nil {
			api, err = cluster.Connect(o.tuned(config))
		}
		if err != nil {
			return nil, fmt.Errorf("-clusters: the context %s: %w", name, err)
		}
		peers[name] = cluster.New(life, cluster.Options{APIFor: func(object.Kind) *cluster.API { return api }, Wake: r.wake, PeersOnly: true, Remote: true})
		go peers[name].KeepTrying(func(err error) { r.log.Error(err, "Cannot read another cluster yet", "cluster", name) })
	}
	return peers, nil
}

// clusterPasses are the parts of one pass, one for each cluster that it may read.
type clusterPasses struct {
	own   *cluster.Pass
	peers map[string]*cluster.Pass
}

func (r *reconciler) begin(canary types.NamespacedName) clusterPasses {
	p := clusterPasses{own: r.cluster.Begin(canary), peers: map[string]*cluster.Pass{}}
	for name, c := range r.peers {
		if p.peers[name] = p.own; c != r.cluster {
			p.peers[name] = c.Begin(canary)
		}
	}
	return p
}

func (p clusterPasses) end() {
	p.own.End()
	for _, pass := range p.peers {
		if pass != p.own {
			pass.End()
		}
	}
}

// read words only the class of an error: its details change with every try, and may name an address.
func (p clusterPasses) read(ctx context.Context, name string, ref object.Ref, live bool) (*object.Object, error) {
	if p.peers[name] == nil {
		return nil, reconcile.ErrUnknownCluster
	}
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	switch found, err := p.peers[name].Peer(ctx, ref, live); {
	case err == nil:
		return found, nil
	case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
		return nil, errors.New("is where the controller may not list Canaries")
	}
	return nil, errors.New("is in a cluster that cannot be reached")
}

package pods

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/converge"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload"
	"github.com/sluice-dev/sluice/internal/workload/config"
	"github.com/sluice-dev/sluice/internal/workload/snapshot"
)

func (p *pair) Render(want workload.Want) []object.Changes {
	if !p.selector.known() {
		return nil
	}
	var primary, target, baseline object.Changes
	baseline.Add(p.baseline, p.renderBaseline(want.Baseline))
	next := p.renderPrimary(want.Primary)
	primary.Add(p.primary, next)
	if p.rotated != nil {
		// It is stored before anyone asks for it, since the Secrets may have changed again by then.
		want.Snapshots = append(slices.Clone(want.Snapshots), p.rotated.ID)
		want.Snapshots = slices.Compact(slices.Sorted(slices.Values(want.Snapshots)))
	}
	if p.target != nil {
		// The autoscaler first, or it would undo the size.
		target = p.scalers.RenderSource(want.Canary)
		target.Add(p.stored, p.annotated(p.renderTarget(want)))
	}
	groups := []object.Changes{
		primary, p.services.Render(), target, baseline, p.record(want.Snapshots), p.recordPorts(), p.sweep(want.Primary.Revision, want.Snapshots),
		p.labelPods(p.Spec.PodLabels, p.both(), want.Promoted),
	}
	if p.primary != nil {
		// Its autoscaler goes first, for the same reason.
		groups = slices.Insert(groups, 0, p.scalers.RenderPrimary(want))
	}
	// Its policies are there before its pods.
	return append(p.around.Render(p.mayCopy() || object.Annotation(next, coveredKey) != ""), groups...)
}

// recordPorts keeps the record of where each side's ports lead.
func (p *pair) recordPorts() object.Changes {
	primary, canary := p.services.Targets()
	changes := p.snapshots.SetPorts(p.primaryRevision(), primary.String())
	if p.current != nil && p.untried() && p.current.ID != cmp.Or(p.Records.Promoted, &v1beta1.Revision{}).ID {
		changes = append(changes, p.snapshots.SetPorts(p.current.ID, canary.String())...)
	}
	return changes
}

func (p *pair) renderTarget(want workload.Want) *object.Object {
	next, side, order := p.stored, p.seen.Canary, want.Canary
	if order.Resume {
		next = p.target
	}
	if order.Restore && !p.seen.Target.Restored {
		promoted := p.snapshots.Load(order.Revision)
		if promoted == nil {
			return next
		}
		next = object.Set(next, p.handedBack(promoted), "spec", "template")
		next = object.Annotate(next, restoredKey, p.UID)
	}
	switch {
	case order.Size == converge.Off:
		return annotate(p.idle(next), askedKey, "")
	case order.Size == converge.Rest && p.Spec.IsWorker():
		return p.idle(next)
	case order.Size != converge.Up && order.Size != converge.Exact:
		return next
	case order.Size == converge.Exact || side.Off || side.Sized && side.Replicas < order.Pods:
		next = p.kind.scale(next, max(min(order.Pods, side.Replicas), p.scalers.Keeps(order.Pods), 1))
	}
	return p.runningMarks(next, want).on(next)
}

func (p *pair) idle(target *object.Object) *object.Object {
	return marks{gated: p.Spec.IsWorker()}.on(p.kind.scale(target, 0))
}

// record stores the snapshots that are needed and missing. A snapshot is stored after its copies, so it vouches for them.
func (p *pair) record(needed []string) object.Changes {
	var changes object.Changes
	for _, id := range needed {
		stored := p.snapshots.Load(id)
		source := stored
		switch {
		case stored != nil:
		case p.current != nil && p.current.ID == id:
			source = p.current
		case p.rotated != nil && p.rotated.ID == id:
			source = p.rotated
		case p.primary != nil && p.seen.Primary.Revision == id:
			source = p.recovered(id)
		default:
			continue
		}
		complete := true
		for _, key := range p.missingCopies(source) {
			made := p.Configs.Copy(p.Owner, key, source.Copies[key], p.Settings.Included)
			changes.Add(nil, made)
			complete = complete && made != nil
		}
		if stored == nil && complete {
			changes.Add(nil, p.snapshots.Save(source))
		}
	}
	return changes
}

func (p *pair) missingCopies(s *snapshot.Snapshot) []config.Key {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Copies)), func(key config.Key) bool {
		return p.View.Get(key.Ref("").Kind.Named(p.Owner.Namespace, s.Copies[key])) != nil
	})
}

// sweep removes the snapshots and copies that nothing needs, once no pod of an earlier template can need them.
func (p *pair) sweep(ordered string, needed []string) object.Changes {
	if !p.Settings.TrackConfig {
		return p.snapshots.Sweep(snapshot.RoleRevision, needed...)
	}
	used := uses(p.kind.template(p.primary))
	for _, id := range needed {
		if s := p.snapshots.Load(id); s != nil {
			maps.Copy(used, uses(templateOnCopies(s)))
		} else if p.current != nil && p.current.ID == id {
			maps.Copy(used, uses(templateOnCopies(p.current)))
		} else if p.rotated != nil && p.rotated.ID == id {
			maps.Copy(used, uses(templateOnCopies(p.rotated)))
		}
	}
	var changes object.Changes
	for _, key := range slices.Sorted(maps.Keys(used)) {
		live := p.View.Get(key.Ref(p.Owner.Namespace))
		changes.Add(live, p.keepCopy(live))
	}
	maps.Copy(used, uses(p.kind.template(p.target)))
	primary := p.seen.Primary
	settled := primary.Revision == ordered && (primary.Updated || primary.Empty)
	for _, live := range p.copies() {
		if settled && !used[config.KeyOf(object.RefOf(live).Kind, live.GetName())] {
			changes.Add(live, p.disposeOfCopy(live, false))
		}
	}
	return append(changes, p.snapshots.Sweep(snapshot.RoleRevision, needed...)...)
}

func (p *pair) copies() []*object.Object {
	if !p.Settings.TrackConfig {
		return nil
	}
	return slices.Concat(p.View.List(p.Owner.Owned(object.ConfigMap)), p.View.List(p.Owner.Owned(object.Secret)))
}

func uses(template object.Map) map[config.Key]bool {
	keys := map[config.Key]bool{}
	for _, reference := range config.References(template) {
		keys[reference.Key] = true
	}
	return keys
}

func (p *pair) Leave(successor v1beta1.Successor) object.Changes {
	changes := p.services.Leave(successor, p.target)
	if p.Owner.Origin(p.primary) != object.Rival {
		changes = append(changes, p.scalers.Leave(successor, p.target)...)
	}
	changes = append(changes, p.labelPods(nil, nil, "")...)
	changes.Add(p.baseline, workload.Dispose(p.Owner, p.baseline, false, nil))
	changes.Add(p.primary, workload.DisposeWithPrimary(p.Owner, p.primary, successor, p.target))
	if p.Owner.Origin(p.primary) != object.Rival {
		changes = append(changes, p.around.Leave(successor, p.target)...)
	}

	used := uses(p.kind.template(p.target))
	if successor == v1beta1.SuccessorPrimary {
		maps.Copy(used, uses(p.kind.template(p.primary)))
	}
	for _, live := range p.copies() {
		changes.Add(live, p.disposeOfCopy(live, used[config.KeyOf(object.RefOf(live).Kind, live.GetName())]))
	}
	if p.Owner.Origin(p.primary) != object.Rival && p.target != nil {
		// Taking a label off would restart the pods that serve.
		left := marksOf(p.target)
		left.gated = false
		next := left.on(p.target)
		for _, key := range []string{restoredKey, workload.TargetKey, askedKey} {
			next = object.Annotate(next, key, "")
		}
		if successor != v1beta1.SuccessorNothing {
			next = object.Annotate(next, sizeKey, "")
		}
		changes.Add(p.stored, next)
	}
	return append(changes, p.snapshots.Sweep(snapshot.RoleRevision)...)
}

package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
)

const (
	// maxUpstream bounds the status. A cycle through more Canaries than that is not seen.
	maxUpstream = 64
	// unreachableRetry is for a failed read, after which no watch has anything to report.
	unreachableRetry = 10 * time.Second
)

// followWaves says how the earlier waves stand to the release, and ends it if one of them has failed since it started.
// It goes on after the promotion, so that the waves after this one hear of a failure before it.
func (d *decision) followWaves() {
	d.traceUpstream()
	release, before := d.status.Release, d.status.Waves
	if d.status.Waves = nil; release == nil || release.Strategy == "" {
		return
	}
	for i, wave := range d.analysis.After[:len(d.Earlier)] {
		now := d.judgeWave(d.Earlier[i], wave.SoakTime())
		was := v1beta1.WaveStatus{Name: now.Name, State: v1beta1.WaveNotNeeded, Message: "was named after the release began"}
		if at := slices.IndexFunc(before, func(w v1beta1.WaveStatus) bool { return w.Name == now.Name }); at >= 0 {
			was = before[at]
		}
		switch started := !d.in(v1beta1.StagePending); {
		case was.State == v1beta1.WaveBypassed,
			started && (was.State == v1beta1.WaveNotNeeded || now.State != v1beta1.WaveFailed && now.State != v1beta1.WavePassed):
			now = was
		case started && now.State == v1beta1.WaveFailed && d.status.UnderWay():
			d.callOff(v1beta1.ReasonWaveFailed, "the earlier wave "+now.Name+" "+now.Message)
		}
		d.status.Waves = append(d.status.Waves, now)
	}
}

func sameBuild(a, b *v1beta1.Revision) bool {
	return a != nil && b != nil && (a.Image == b.Image || a.Label != "" && a.Label == b.Label)
}

// judgeWave quotes nothing of the other Canary, which this one's readers may have no right to see.
func (d *decision) judgeWave(earlier Peer, soak time.Duration) v1beta1.WaveStatus {
	release := d.status.Release
	is := func(state v1beta1.WaveState, message string) v1beta1.WaveStatus {
		return v1beta1.WaveStatus{Name: earlier.Name, State: state, Message: message}
	}
	switch {
	case release.Replaced != nil && release.Replaced.Image == release.Revision.Image:
		return is(v1beta1.WaveNotNeeded, "is not waited for, since the images are unchanged")
	case earlier.Problem != "":
		return is(v1beta1.WaveUnreachable, earlier.Problem)
	case earlier.Canary == nil:
		return is(v1beta1.WaveWaiting, "does not exist")
	}
	other := &earlier.Canary.Status
	since, kept, failed := fateOf(&release.Revision, other, soak)
	switch latest := other.Release; {
	case failed:
		return is(v1beta1.WaveFailed, "failed or undid this release")
	case latest != nil && sameBuild(&latest.Revision, &release.Revision) && slices.ContainsFunc(other.Waves, func(w v1beta1.WaveStatus) bool { return w.State == v1beta1.WaveFailed }):
		return is(v1beta1.WaveFailed, "follows a wave that failed or undid this release")
	case kept, since != nil && !d.Now.Before(since.Add(soak)):
		return is(v1beta1.WavePassed, "")
	case since != nil:
		soaking := is(v1beta1.WaveSoaking, "has promoted this release, and must keep it for "+soak.String())
		soaking.Until = micro(since.Add(soak))
		return soaking
	}
	return is(v1beta1.WaveWaiting, "has not promoted these images")
}

// fateOf reads another Canary's history. It says since when a build serves there, whether it served for the soak before it was replaced, and whether it failed.
func fateOf(build *v1beta1.Revision, other *v1beta1.CanaryStatus, soak time.Duration) (since *time.Time, kept, failed bool) {
	releases := other.History
	if other.UnderWay() {
		releases = append(slices.Clone(releases), *other.Release)
	}
	for _, r := range releases {
		same, ended := sameBuild(&r.Revision, build), &cmp.Or(r.FinishedAt, &r.StartedAt).Time
		switch {
		case r.ReturnedTo != nil && sameBuild(r.ReturnedTo, build):
			since, failed = cmp.Or(since, ended), false
		case r.ReturnedTo != nil && same:
			since, kept, failed = nil, false, true
		case r.Failure != nil:
			// Once it has been promoted, a failure with the same images is one of config.
			failed = failed || same && since == nil && !kept && r.Failure.Reason != v1beta1.ReasonSuperseded
		case r.FinishedAt == nil:
			failed = failed && !same
		case same:
			since, failed = cmp.Or(since, ended), false
		case since != nil:
			kept, since = kept || cmp.Or(r.PromotedAt, r.FinishedAt).Sub(*since) >= soak, nil
		}
	}
	if !sameBuild(other.Promoted, build) {
		return nil, kept || since != nil && other.Release != nil && other.Release.PromotedAt != nil && other.Release.PromotedAt.Sub(*since) >= soak, failed
	}
	if since == nil && !other.UnderWay() {
		// It was promoted before history began.
		return &other.LastTransitionTime.Time, kept, false
	}
	return since, kept, failed
}

func shortUID(uid string) string { return uid[:min(len(uid), 13)] }

// traceUpstream adds the earlier waves to all that they follow. A Canary that finds itself there is in a cycle.
func (d *decision) traceUpstream() {
	var all []string
	for _, earlier := range d.Earlier {
		if earlier.Problem != "" {
			return
		}
		if c := earlier.Canary; c != nil {
			all = append(append(all, shortUID(string(c.UID))), c.Status.State.Upstream...)
		}
	}
	slices.Sort(all)
	d.state.Upstream = last(slices.Compact(all), maxUpstream)
}

func (d *decision) inCycle() bool { return slices.Contains(d.state.Upstream, shortUID(d.UID)) }

// wavesPassed reports whether the earlier waves let the release start, and otherwise waits for them.
func (d *decision) wavesPassed() bool {
	at := slices.IndexFunc(d.status.Waves, func(w v1beta1.WaveStatus) bool { return w.State.Holds() })
	if at < 0 {
		return true
	}
	wave := d.status.Waves[at]
	message := "Waiting for the earlier wave " + wave.Name + ", which " + wave.Message
	if wave.State == v1beta1.WaveUnreachable {
		d.reached(d.Now.Add(unreachableRetry))
	} else if d.inCycle() {
		message += "; the waves form a cycle"
	}
	d.waitUntil(v1beta1.ReasonWave, message, wave.Until)
	d.forgetAnswer()
	return false
}

// leaveWaves is for a release that starts. A cache may be behind on an undo, so the earlier waves are read once more.
func (d *decision) leaveWaves() {
	for i, wave := range d.status.Waves {
		if wave.State.Holds() {
			d.status.Waves[i] = v1beta1.WaveStatus{Name: wave.Name, State: v1beta1.WaveBypassed, Message: wave.Message}
		} else if wave.State == v1beta1.WavePassed {
			d.out.Reads = ReadAll
		}
	}
}

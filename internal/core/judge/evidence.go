package judge

import (
	"math"
	"slices"

	"github.com/sluice-dev/sluice/api/v1beta1"
)

// The evidence is the wealth of gamblers whose bets are fair at best if they are wrong. By Ville's inequality
// such wealth ever reaches 1/a with a chance of at most a, however often it is looked at. docs/internals/statistics.md has the argument.

// bets are the shares of its wealth that each gambler loses on one bad request on the side that it has backed.
var bets = [...]float64{0.1, 0.3, 0.7}

const (
	// groups is how many sets the canary's pods fall into. Harm must show with any one left out.
	groups = 4
	// maxFactor keeps one slice, and so one burst, from deciding alone. safeFloor keeps one from erasing a proof.
	maxFactor = 10
	safeFloor = 0.1
	// earlyStake is the part of the stake that the slices before the deadline share. Gates and
	// pauses add any number of later ones, which share the rest, so that the whole stays 1.
	earlyStake = 0.9
	// maxWealth is far beyond any level, and keeps the numbers finite.
	maxWealth = 1e15
)

// factor is what a bet of size l multiplies wealth by. With bad rates pc and pp, its mean is at most exp(l*nc*(pc-pp-d)).
func factor(canary, primary v1beta1.Tally, l, d float64) float64 {
	nc, np := float64(canary.Requests), float64(primary.Requests)
	return math.Exp(min(float64(canary.Bad)*math.Log1p(l)+float64(primary.Bad)*math.Log1p(-l*nc/np)-l*nc*d, math.Log(maxWealth)))
}

// stake is the fresh wealth for the slice after some others, so that a late regression is caught too.
func stake(before, planned int) float64 {
	if before < planned {
		return earlyStake / float64(planned)
	}
	return (1 - earlyStake) * float64(planned) / (float64(before) * float64(before+1))
}

// prepare gives a signal its starting wealth, also where a stored one is not of this shape.
func prepare(signal *v1beta1.Signal) {
	if len(signal.Harm) != groups*len(bets) || len(signal.Safe) != len(bets) || len(signal.Calm) != groups {
		signal.Harm, signal.Safe, signal.Calm = make([]float64, groups*len(bets)), slices.Repeat([]float64{1}, len(bets)), make([]v1beta1.Tally, groups)
	}
}

// bet plays one slice. With a single pod, or none known, no group is left out.
func (r *Rules) bet(signal *v1beta1.Signal, byGroup [groups]v1beta1.Tally, primary v1beta1.Tally, severalPods bool) {
	prepare(signal)
	canary := sum(byGroup[:]...)
	signal.Canary, signal.Primary, signal.Recent = add(signal.Canary, canary), add(signal.Primary, primary), add(signal.Recent, primary)
	calm := r.keeps(signal.Name, primary)
	for g := range byGroup {
		if calm {
			signal.Calm[g] = add(signal.Calm[g], byGroup[g])
		}
	}
	if calm {
		notePeak(signal, canary)
	} else if primary.Bad > 1 {
		signal.PrimaryBursts++
	}
	if canary.Requests == 0 || primary.Requests == 0 {
		return
	}
	r.noteLead(signal, byGroup, primary, severalPods)
	fresh := stake(signal.Slices, r.slices)
	signal.Slices++
	for b, size := range bets {
		for g := range byGroup {
			rest, gain := canary, 1.0
			if severalPods {
				rest = without(canary, byGroup[g])
			}
			if rest.Requests > 0 {
				gain = factor(rest, primary, size*float64(primary.Requests)/float64(rest.Requests), r.tolerance)
			}
			wealth := &signal.Harm[g*len(bets)+b]
			*wealth = kept((*wealth + fresh) * min(gain, maxFactor))
		}
		if calm {
			signal.Safe[b] = kept(signal.Safe[b] * min(safeFloor+(1-safeFloor)*factor(canary, primary, -size, r.margin), maxFactor))
		}
	}
}

// kept cuts wealth to the 24 bits that are worth storing. Rounding down keeps the bounds.
func kept(wealth float64) float64 {
	if !(wealth >= 1e-30) {
		return 0
	}
	fraction, exponent := math.Frexp(min(wealth, maxWealth))
	return math.Ldexp(math.Floor(fraction*(1<<24)), exponent-24)
}

// Harm is the evidence that the canary is worse than the primary by more than the tolerance.
func Harm(signal *v1beta1.Signal) float64 {
	if len(signal.Harm) != groups*len(bets) {
		return 0
	}
	least := math.Inf(1)
	for wealth := range slices.Chunk(signal.Harm, len(bets)) {
		least = min(least, mean(wealth))
	}
	return least
}

// Safety is the evidence that the canary is not worse than the primary by the margin.
func Safety(signal *v1beta1.Signal) float64 {
	if len(signal.Safe) != len(bets) {
		return 1
	}
	return mean(signal.Safe)
}

func mean(values []float64) (m float64) {
	for _, value := range values {
		m += value / float64(len(values))
	}
	return m
}

func sum(tallies ...v1beta1.Tally) (total v1beta1.Tally) {
	for _, tally := range tallies {
		total = add(total, tally)
	}
	return total
}

func without(all, part v1beta1.Tally) v1beta1.Tally {
	return v1beta1.Tally{Requests: all.Requests - part.Requests, Bad: all.Bad - part.Bad}
}

DURATION ?= 20m

.PHONY: soak storm mutants replay

# Fresh seeds, for DURATION. A failure prints its seed and the last 40 lines of its trace.
soak:
	go test ./internal/sim -run '^TestSoak$$' -count=1 -v -timeout 0 -soak $(DURATION)

# The same with storms: seeds from 2^40 up, which have three times the events and more options, and find rare faults sooner.
storm:
	go test ./internal/sim -run '^TestSoak$$' -count=1 -v -timeout 0 -soak $(DURATION) -storms

# Breaks the production code once for each guarantee, and fails unless the simulator notices.
mutants:
	go test ./internal/sim -run '^TestEachMutantIsCaught$$' -count=1 -v -timeout 30m -mutants

# The whole trace of SEED, with SHAPE if the report names one.
replay:
	go test ./internal/sim -run '^TestReplay$$' -count=1 -v -seed $(SEED) -shape "$(SHAPE)"

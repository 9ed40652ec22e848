// Package routertest holds the tests that every router must pass. They share one API server.
//
// To add a router, write one file here, NAME_test.go, that calls register with a fixture:
// a Canary, the routes that a user may have written, and an interpreter. The interpreter
// reads objects by their maker's rules, and says where a request goes. It must not call the
// router's own code. fixture_test.go describes each field, and contour_test.go is an example.
//
// Each fixture then goes through these tests. Pick one with -run '/NAME'; only the first starts a server.
//
//   - TestConformance releases with every strategy that the router claims, on a real API server.
//   - TestOnlyTheRequestsThatTheCanaryNamesReachIt draws specs, routes and requests from seeds.
//   - TestObjectsMatchFlaggers compares with the recordings in $SLUICE_TEST_OBSERVED.
//
// Each router also needs a file in examples/routers, with a link from docs/releases/routers.md.
//
// The built-in queries of every provider also go to a real Prometheus. The makers' schemas come from $SLUICE_TEST_CRDS.
package routertest

# Images, archives and charts, written to DIST. No target needs a Docker daemon.
#
#   VERSION      The tag, and what `sluice version` prints. The default is the chart's.
#   PLATFORMS    Such as linux/amd64. Each platform compiles every dependency once.
#   IMAGES       sluice, sluice-loadtester, or both.
#   REGISTRY     Where push sends them, as REGISTRY/NAME:VERSION.
#   APT_SOURCES  A sources list for the load tester's packages. The default is the building machine's.
#   HELM         The default is a pinned Helm, installed on first use.
VERSION ?= $(shell sed -n 's/^version: //p' deploy/chart/Chart.yaml)
DIST ?= dist
IMAGES ?= sluice sluice-loadtester
HELM ?= $$($(SANDBOX) install helm)/helm
PACK := go run ./cmd/pack --out '$(DIST)'

.PHONY: image push dist charts release test-loadtester-image

# Writes an OCI layout for each image to DIST/images.
image: PLATFORMS ?= linux/amd64 linux/arm64
image:
	$(PACK) image --version '$(VERSION)' --platforms '$(PLATFORMS)' --apt-sources '$(APT_SOURCES)' $(IMAGES)

# Pushes the version that was built last, and prints each digest. A VERSION that you give must be that one.
push:
	@$(PACK) push --registry '$(REGISTRY)' --version '$(if $(filter file,$(origin VERSION)),,$(VERSION))' $(IMAGES)

# Writes archives of the binary, and checksums.txt.
dist: PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist:
	$(PACK) dist --version '$(VERSION)' --platforms '$(PLATFORMS)'

# Writes sluice-VERSION.tgz and loadtester-VERSION.tgz, for helm install or helm push.
charts:
	"$(HELM)" package deploy/chart deploy/loadtester-chart --version '$(VERSION)' --app-version '$(VERSION)' --destination '$(DIST)'

# Not part of `make test`, since the image takes minutes to build.
test-loadtester-image:
	$(MAKE) image IMAGES=sluice-loadtester PLATFORMS=linux/$$(go env GOARCH)
	SLUICE_TEST_IMAGES='$(abspath $(DIST))' go test -count 1 -run TestLoadTesterImage ./test/install

# All that a version publishes. The checksums cover the archives, the charts and each image's index.
release: image dist charts
	cd '$(DIST)' && sha256sum *-'$(VERSION)'.tgz images/*/index.json >> checksums.txt

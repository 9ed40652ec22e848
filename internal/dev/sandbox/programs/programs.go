// Package programs installs the pinned programs that the sandbox and the
// project's checks run, into a cache folder that all checkouts share. Most come from conda-forge.
// containerd and iptables are unpacked from Debian's packages. Contour, hey, Flux, istiod, Prometheus 3
// and KEDA are built when first needed, at the versions that the modules in tools pin.
package programs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// condaPackage is one pinned package of conda-forge.
type condaPackage struct {
	name     string
	version  string
	binaries []string
	folder   string // of the binaries, if not bin
	optional bool   // installed only when asked for by name
}

func (p condaPackage) path(binary string) string {
	return filepath.Join(cmp.Or(p.folder, "bin"), binary)
}

var packages = []condaPackage{
	{name: "etcd", version: "3.4.16", binaries: []string{"etcd"}},
	{name: "kubernetes-server", version: "1.34.3", binaries: []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"}},
	{name: "kubernetes-client", version: "1.34.3", binaries: []string{"kubectl"}},
	{name: "traefik", version: "3.7.1", binaries: []string{"traefik"}},
	{name: "prometheus", version: "2.34.0", binaries: []string{"prometheus"}},
	{name: "bash", version: "5.2.37", binaries: []string{"bash"}, optional: true},
	{name: "curl", version: "8.23.0", binaries: []string{"curl"}, optional: true},
	{name: "kubernetes-helm", version: "4.2.0", binaries: []string{"helm"}, optional: true},
	{name: "kubernetes-node", version: "1.34.3", binaries: []string{"kubelet", "kube-proxy"}, optional: true},
	{name: "runc", version: "1.4.1", binaries: []string{"runc"}, optional: true},
	{name: "cni-plugins", version: "1.3.0", binaries: []string{"bridge", "host-local", "loopback"}, folder: "lib/cni", optional: true},
	{name: "coredns", version: "1.8.4", binaries: []string{"coredns"}, optional: true},
	{name: "golangci-lint", version: "2.12.2", binaries: []string{"golangci-lint"}, optional: true},
}

// Cache is a folder of installed programs. Any number of processes may use one at once.
type Cache struct {
	dir      string
	progress io.Writer
	fallback download
}

// Open returns the cache in $SLUICE_CACHE, or else in the user's cache folder.
// Slow steps are announced on progress.
func Open(progress io.Writer) (*Cache, error) {
	dir := os.Getenv("SLUICE_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no cache folder (set SLUICE_CACHE): %w", err)
		}
		dir = filepath.Join(base, "sluice")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &Cache{dir: dir, progress: progress, fallback: micromambaRelease()}, nil
}

// Bin is the folder that holds a link to each installed program. Its name
// follows the pins, so checkouts with different pins do not disturb each other.
func (c *Cache) Bin() string {
	return filepath.Join(c.dir, "bin-"+shortHash(fmt.Appendf(nil, "%v", packages)))
}

// Install makes sure that the named programs are in Bin. A name is a program's
// or a package's; no name means all that the sandbox runs by default.
func (c *Cache) Install(ctx context.Context, names ...string) error {
	wanted, err := choose(names)
	if err != nil {
		return err
	}
	for _, p := range wanted {
		if c.linked(p) {
			continue
		}
		err := c.locked(ctx, "install", func(lock *os.File) error { return c.install(ctx, p, lock) })
		if err != nil {
			return fmt.Errorf("install %s %s: %w", p.name, p.version, err)
		}
	}
	return nil
}

func choose(names []string) ([]condaPackage, error) {
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(packages), func(p condaPackage) bool { return p.optional }), nil
	}
	var chosen []condaPackage
	for _, name := range names {
		i := slices.IndexFunc(packages, func(p condaPackage) bool {
			return p.name == name || slices.Contains(p.binaries, name)
		})
		if i < 0 {
			return nil, fmt.Errorf("unknown program %q: choose from %s", name, strings.Join(binaries(), ", "))
		}
		chosen = append(chosen, packages[i])
	}
	return chosen, nil
}

func binaries() []string {
	var names []string
	for _, p := range packages {
		names = append(names, p.binaries...)
	}
	return names
}

func (c *Cache) linked(p condaPackage) bool {
	return !slices.ContainsFunc(p.binaries, func(name string) bool { return !exists(filepath.Join(c.Bin(), name)) })
}

// install fills the package's own prefix. A prefix cannot be moved into place,
// since conda writes its path into files, so a marker says that it is whole.
func (c *Cache) install(ctx context.Context, p condaPackage, lock *os.File) error {
	prefix := filepath.Join(c.dir, "programs", p.name+"-"+p.version)
	marker := filepath.Join(prefix, ".complete")
	if !exists(marker) {
		if err := errors.Join(c.unlink(p), os.RemoveAll(prefix)); err != nil {
			return err
		}
		if err := c.createPrefix(ctx, p, prefix, lock); err != nil {
			return err
		}
		if err := os.WriteFile(marker, nil, 0o644); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(c.Bin(), 0o755); err != nil {
		return err
	}
	for _, name := range p.binaries {
		err := os.Symlink(filepath.Join("..", "programs", filepath.Base(prefix), p.path(name)), filepath.Join(c.Bin(), name))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// unlink removes links that would make a half-written prefix look installed.
func (c *Cache) unlink(p condaPackage) error {
	var errs []error
	for _, name := range p.binaries {
		errs = append(errs, os.RemoveAll(filepath.Join(c.Bin(), name)))
	}
	return errors.Join(errs...)
}

func (c *Cache) createPrefix(ctx context.Context, p condaPackage, prefix string, lock *os.File) error {
	manager, env, err := c.packageManager(ctx)
	if err != nil {
		return err
	}
	c.announce("Installing %s %s from conda-forge", p.name, p.version)
	cmd := exec.CommandContext(ctx, manager, "create", "-y", "-q", "-p", prefix,
		"-c", "conda-forge", "--override-channels", p.name+"="+p.version)
	cmd.Env = append(os.Environ(), env...)
	// If we are killed, the lock stays held until the manager has ended too.
	cmd.ExtraFiles = []*os.File{lock}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(manager), err, out)
	}
	for _, name := range p.binaries {
		if !exists(filepath.Join(prefix, p.path(name))) {
			return fmt.Errorf("the package has no program %s", name)
		}
	}
	return nil
}

func (c *Cache) packageManager(ctx context.Context) (path string, env []string, err error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil, nil
		}
	}
	path, err = c.fetchMicromamba(ctx)
	if err != nil {
		return "", nil, fmt.Errorf("no micromamba, mamba or conda on PATH, and fetching micromamba failed: %w", err)
	}
	return path, []string{"MAMBA_ROOT_PREFIX=" + filepath.Join(c.dir, "mamba")}, nil
}

func (c *Cache) announce(format string, args ...any) {
	_, _ = fmt.Fprintf(c.progress, format+"\n", args...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func shortHash(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(data))[:12]
}

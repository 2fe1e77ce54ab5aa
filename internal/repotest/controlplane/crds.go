package controlplane

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	generatorVersion = "v0.23.0"
	meshModule       = "github.com/chaos-mesh/chaos-mesh/api"
)

// InstallChaosMesh installs the CRDs of Chaos Mesh's faults, at the version in
// go.mod. It starts no controller, so nothing acts on them.
func (p *Plane) InstallChaosMesh(t *testing.T) {
	t.Helper()
	// The others, for schedules and workflows, are most of the bulk.
	faults, err := filepath.Glob(filepath.Join(meshCRDs(t), "*chaos.yaml"))
	if err != nil || len(faults) == 0 {
		t.Fatalf("controller-gen made no CRD of a fault: %v", err)
	}
	p.InstallCRDs(t, faults...)
}

// InstallCRDs installs those in some files, and waits until they are served.
func (p *Plane) InstallCRDs(t *testing.T, paths ...string) {
	t.Helper()
	_, err := envtest.InstallCRDs(p.Config, envtest.CRDInstallOptions{Paths: paths, MaxTime: patience, ErrorIfPathMissing: true})
	check(t, err)
}

// meshCRDs returns a directory in the user's cache, which it fills the first time.
func meshCRDs(t *testing.T) string {
	t.Helper()
	generator := program(t, "controller-gen")
	cache, err := os.UserCacheDir()
	check(t, err)
	version := output(t, "go", "list", "-m", "-f", "{{.Version}}", meshModule)
	dir := filepath.Join(cache, "shakedown", "crds-"+version+"-"+generatorVersion)
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	if got := output(t, generator, "--version"); !strings.HasSuffix(got, generatorVersion) {
		t.Fatalf("%s says %q, want %s. %s", generator, got, generatorVersion, howToGet)
	}
	check(t, os.MkdirAll(filepath.Dir(dir), 0o755))
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	check(t, err)
	defer func() { _ = os.RemoveAll(draft) }()
	output(t, generator, "crd:ignoreUnexportedFields=true,crdVersions=v1", "paths="+meshModule+"/v1alpha1", "output:crd:dir="+draft)
	if err := os.Rename(draft, dir); err != nil && !os.IsExist(err) { // another test may have been first
		t.Fatal(err)
	}
	return dir
}

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", cmd, err)
	}
	return strings.TrimSpace(string(out))
}

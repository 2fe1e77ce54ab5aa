// Package trustmanager_test runs cert-manager's trust-manager, unchanged. It is a module of its
// own, at the versions in .ci/newest.txt, so that CI compiles those once for both.
package trustmanager_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cert-manager/trust-manager/cmd/trust-manager/app"
	"k8s.io/client-go/util/cert"

	"github.com/shakedown/shakedown/chaos"
)

func TestTrustManager(t *testing.T) {
	source, err := exec.Command("go", "list", "-m", "-f={{.Dir}}", "github.com/cert-manager/trust-manager").Output()
	certificate, key, keyErr := cert.GenerateSelfSignedCertKey("example.com", nil, nil)
	dir := t.TempDir()
	write := func(name string, data []byte) error { return os.WriteFile(filepath.Join(dir, name), data, 0o600) }
	if err := errors.Join(err, keyErr, write("tls.crt", certificate), write("tls.key", key), write("samples.yaml", fmt.Appendf(nil, samples, certificate))); err != nil {
		t.Fatal(err)
	}
	chaos.Check(t, chaos.Experiment{
		Name:    "trust-manager",
		Main:    func() { _ = app.NewCommand().Execute() }, // it prints its error
		Args:    []string{"--webhook-certificate-dir", dir},
		Install: []string{filepath.Join(strings.TrimSpace(string(source)), "deploy", "crds")},
		Samples: []string{filepath.Join(dir, "samples.yaml")},
	})
}

// The bundle goes to every namespace that has not been given a label.
const samples = `
apiVersion: v1
kind: ConfigMap
metadata: {name: authority, namespace: cert-manager}
data: {ca.crt: %q}
---
apiVersion: trust.cert-manager.io/v1alpha1
kind: Bundle
metadata: {name: trusted}
spec:
  sources: [configMap: {name: authority, key: ca.crt}]
  target:
    configMap: {key: bundle.pem}
    namespaceSelector:
      matchExpressions: [{key: shakedown.test/relabelled, operator: DoesNotExist}]
`

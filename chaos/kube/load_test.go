package kube_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/shakedown/shakedown/chaos/kube"
)

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func hookCRD(t *testing.T) (asYAML, asJSON string) {
	text, err := os.ReadFile("testdata/webhook.yaml")
	check(t, err)
	converted, err := yaml.YAMLToJSON(text)
	check(t, err)
	return string(text), string(converted)
}

func TestCRDsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	text, asJSON := hookCRD(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	check(t, err)
	const other = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n"
	for name, files := range map[string]map[string]string{
		"plain":     {"a.yaml": text},
		"Windows":   {"a.YML": "\ufeff---\r\n" + strings.ReplaceAll(text, "\n", "\r\n")},
		"CR":        {"a.yaml": strings.ReplaceAll("---\n"+text, "\n", "\r")},
		"UTF-16":    {"a.yaml": wide},
		"documents": {"a.yaml": "# notes\n---\n" + other + "--- # the CRD\n" + text + "---\n"},
		"JSON":      {"a.json": "\ufeff\t" + asJSON},
		"stream":    {"a.json": `{"kind":"Namespace"}` + "\n" + asJSON},
		"List":      {"a.yaml": "apiVersion: v1\nkind: List\nitems:\n- " + asJSON + "\n- " + other},
		"twice":     {"a.yaml": text, "b.json": asJSON},
		"project": {
			"a.yaml": text, "kustomization.yaml": "resources: [a.yaml]", "patch.yaml": "[{op: remove, path: /a}]",
			"README.md": ": {", "._a.yaml": "\x00", "patches/b.yaml": "kind: CustomResourceDefinition",
		},
	} {
		crds := load(t, writeFiles(t, files))
		if d := crds[0]; len(crds) != 1 || d.Group != "example.com" || d.Version != "v1" || d.Kind != "Hook" || d.Plural != "hooks" || !d.ClusterScoped {
			t.Errorf("%s: got %+v", name, crds)
		}
		inCluster(t, kube.Options{CRDs: crds}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
			contains(t, name, succeed(t, c, "POST", "/apis/example.com/v1/hooks", `{apiVersion: example.com/v1, kind: Hook, metadata: {name: a}}`), "héllo")
		})
	}
}

func TestBadCRDFilesAreNamed(t *testing.T) {
	text, _ := hookCRD(t)
	with := func(old, replacement string) string { return strings.Replace(text, old, replacement, 1) }
	for want, bad := range map[string]string{
		"document 2: yaml: line":          "kind: Other\n---\na: [",
		"clusters take only":              with("k8s.io/v1", "k8s.io/v1beta1"),
		`unknown field "spec.scopes"`:     with("scope:", "scopes:"),
		`"scope" already set`:             with("  scope:", "  scope: Namespaced\n  scope:"),
		"must be Namespaced or Cluster":   with("scope: Cluster", "scope: Global"),
		"its name must be hooks.example":  with("name: hooks.", "name: hook."),
		"a patch to a CRD":                with("  group: example.com\n", ""),
		"2 versions have storage":         with("storage: false", "storage: true"),
		"version v1 is listed twice":      with("name: v2", "name: v1"),
		"version v2: it has no schema":    with("openAPIV3Schema: {type: object}", ""),
		"properties[greeting].type":       with("type: string, ", ""),
		"properties[greeting].pattern":    with("type: string, ", `type: string, pattern: "(", `),
		"is defined differently in":       with("héllo", "bye"),
		"cannot unmarshal string into Go": with("served: true", "served: sure"),
	} {
		dir := writeFiles(t, map[string]string{"a.yaml": text, "bad.yaml": bad})
		_, err := kube.LoadCRDs(dir)
		contains(t, want, fmt.Sprint(err), filepath.Join(dir, "bad.yaml"), want)
	}
	dir := writeFiles(t, map[string]string{"kustomization.yaml": "resources: [bases]", "bases/a.yaml": text})
	for want, paths := range map[string][]string{
		dir + " holds no CustomResourceDefinition": {suiteCRDs, dir},
		"missing.yaml":      {"missing.yaml"},
		"no file or folder": nil,
	} {
		_, err := kube.LoadCRDs(paths...)
		contains(t, want, fmt.Sprint(err), want)
	}
}

func TestBadCRDsFailEveryRequest(t *testing.T) {
	changed := load(t, "testdata/webhook.yaml")
	changed[0].ClusterScoped = false
	for want, crds := range map[string][]kube.CRD{
		"changed after LoadCRDs": changed,
		"needs a Group":          {{Kind: "Hook"}},
		"defined twice":          append(load(t, "testdata/webhook.yaml"), kube.CRD{Group: "example.com", Version: "v3", Kind: "Hook"}),
	} {
		inCluster(t, kube.Options{CRDs: crds}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
			contains(t, want, fetch(t.Context(), c, "http://cluster/api"), want)
		})
	}
}

package spec

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// head is a whole experiment of four lines.
const head = "version: 1\nname: e\nnamespaces: [staging]\nworkload: {url: 'http://localhost/'}\n"

// loadText loads text as e.yaml, beside other files given as name and content.
func loadText(t *testing.T, text string, others ...string) (*Experiment, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	files := append([]string{"e.yaml", text}, others...)
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(files[i], []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load("e.yaml")
}

func planOf(t *testing.T, text string) string {
	t.Helper()
	e, err := loadText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := e.Plan()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v\nwant one with %q", err, want)
	}
}

func TestEveryMistakeAtOnce(t *testing.T) {
	_, err := loadText(t, `version: 1
name: e
namespaces: [staging]
workload:
  ulr: http://localhost/
  timeout: 5
faults:
  - name: kill
    podKill: {selector: app=web, namespace: prod}
  - {name: mesh, duration: 1s, chaosMesh: m.yaml}
name: again
`, "m.yaml", "apiVersion: chaos-mesh.org/v1alpha1\nkind: PodChaos\nspec:\n  action: pod-kil\n  mode: one\n  selector: {labelSelector: {a: b}}\n")
	want := `the experiment has 7 mistakes:
e.yaml:5: workload: unknown key "ulr"; did you mean "url"?
e.yaml:6: workload.timeout: got "5", want a duration with its unit, from 1ms to 24h, such as 30s or 1m30s
e.yaml:8: faults[0]: duration is missing; give the time for which the fault lasts, such as 30s
e.yaml:9: faults[0].podKill.namespace: "prod" is not listed under namespaces; list it there, or use staging
e.yaml:11: name: this key is already on line 2; keep one of the two
m.yaml:4: spec.action: unknown value "pod-kil"; did you mean "pod-kill"?
m.yaml:6: spec.selector: unknown key "labelSelector"; did you mean "labelSelectors"?`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

func meshFault(kind, body string) string {
	return head + "faults: [{name: f, duration: 1s, chaosMesh: {apiVersion: chaos-mesh.org/v1alpha1, kind: " + kind + ", spec: {" + body + "}}}]"
}

func churnFault(object string) string {
	return head + "faults: [{name: f, duration: 1s, namespaceChurn: {template: [{" + object + "}]}}]"
}

func TestRefusals(t *testing.T) {
	const kill, cut = "action: pod-kill, mode: one, ", "action: partition, mode: one, selector: {}, "
	for _, tt := range []struct{ text, want string }{
		{"# nothing\n", "there is no experiment"},
		{head + "\tsteady: 1s", "indent with spaces"},
		{"```yaml\n" + head + "```", "remove the Markdown fence"},
		{"version:\u00a01\nname: e", "no-break space"},
		{head + strings.Repeat("---\nkind: PodChaos\n", maxFaults+1), "further documents"},
		{head + "steady: *long", "e.yaml:5: not valid YAML: unknown anchor"},
		{head + "# caf\xe9", "e.yaml:5: this is not UTF-8"},
		{head + "---\n" + head, "e.yaml:6: a file holds one experiment"},
		{head + "---\nkind: PodChaos\nmetadata: {name: idle}", "no fault uses this document"},
		{head + "faults: [{name: f, chaosMesh: gone.yaml}]", "cannot read gone.yaml"},
		{head + "invariants: {metric: {url: 'http://localhost/', name: m, min: 2, max: 1}}", "could never hold"},
		{head + "invariants: {waive: {service.drain: slow}}", `did you mean "service.drains"?`},
		{head + "abort: {podsAbove: 3}", "there is none"},
		{head + "invariants: {pods: {selector: a=b, spare: 1}}", "would check nothing"},
		{meshFault("PodChaos", kill+"selector: {namespaces: [staging, prod]}"), `"prod" is not listed`},
		{meshFault("PodChaos", kill+"selector: {namespaces: ['']}"), `"" is not listed`},
		{meshFault("PodChaos", kill+"selector: {<<: {namespaces: [prod]}}"), `"prod" is not listed`},
		{meshFault("PodChaos", kill+"selector: {Namespaces: [prod]}"), `unknown key "Namespaces"`},
		{meshFault("PodChaos", kill+"selector: {pods: {kube-system: [etcd]}}"), "kube-system is a system namespace"},
		{meshFault("PodChaos", kill+"selector: {nodes: [n]}"), "a node is in no namespace"},
		{meshFault("PodChaos", kill+"selector: {nodeSelectors: {a: b}}"), "a node is in no namespace"},
		{meshFault("PodChaos", kill+"selector: {}, remoteCluster: far"), "only on the cluster of --context"},
		{meshFault("PodChaos", kill+"selector: {}}, metadata: {namespace: prod"), `"prod" is not listed`},
		{meshFault("PodChaos", kill+"selector: {}, duration: 2s"), "give only one of them"},
		{meshFault("PodChaos", "action: pod-kill, mode: some, selector: {}"), `unknown value "some"`},
		{meshFault("PodChaos", "action: pod-kill, selector: {}"), "mode is missing"},
		{meshFault("PodChaos", "action: pod-kill, mode: fixed-percent, value: 200, selector: {}"), "spec.value: Chaos Mesh refuses this"},
		{meshFault("NetworkChaos", cut+"target: {mode: all, selector: {namespaces: [prod]}}"), `target.selector.namespaces[0]: "prod"`},
		{meshFault("NetworkChaos", cut+"externalTargets: [example.com]"), "outside the listed namespaces"},
		{meshFault("NetworkChaos", "action: delay, mode: one, selector: {}"), "would do nothing"},
		{meshFault("HTTPChaos", "mode: one, selector: {}, target: Request, port: 80"), "would do nothing"},
		{meshFault("StressChaos", "mode: one, selector: {}"), "Chaos Mesh refuses this"},
		{meshFault("TimeChaos", "mode: one, selector: {}, timeOffset: soon"), "Chaos Mesh refuses this"},
		{meshFault("Schedule", ""), "type is missing"},
		{strings.Replace(meshFault("PodChaos", kill+"selector: {}"), "duration: 1s, ", "", 1), "duration is missing"},
		{churnFault("apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: staging}"), "the namespace that the run makes"},
		{churnFault("apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: c}"), "is in no namespace"},
		{churnFault("apiVersion: chaos-mesh.org/v1alpha1, kind: PodChaos, metadata: {name: c}"), "no Chaos Mesh object"},
		{churnFault("apiVersion: v1, kind: List, items: []"), "metadata.name: this is missing"},
	} {
		_, err := loadText(t, tt.text)
		wantError(t, err, tt.want)
	}
}

func TestManifestChosenByName(t *testing.T) {
	const doc = "---\napiVersion: chaos-mesh.org/v1alpha1\nkind: PodChaos\nmetadata: {name: %s}\nspec: {action: pod-kill, mode: one, selector: {}, duration: %s}\n"
	both := fmt.Sprintf(doc, "a", "1s") + fmt.Sprintf(doc, "b", "2s")
	e, err := loadText(t, head+"faults: [{name: f, chaosMesh: m.yaml#b}]", "m.yaml", both)
	if err != nil || e.Faults[0].Duration != 2*time.Second {
		t.Errorf("got %+v and %v, want the manifest that lasts 2s", e, err)
	}
	_, err = loadText(t, head+"faults: [{name: f, chaosMesh: m.yaml}]", "m.yaml", both)
	wantError(t, err, "as in m.yaml#a")
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = head + "invariants:\n  successRate: {min: 0.999}\n  pods:\n    namespace: '{namespace}'\n    selector: a=b\n    max: 2\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		return text
	}
	want := planOf(t, clean)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": crlf, "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"empty documents":  "---\n# note\n---\n" + clean + "---\n",
		"bare placeholder": strings.Replace(clean, "'{namespace}'", "{namespace}", 1),
		"percent":          strings.Replace(clean, "0.999", "99.9%", 1),
		"quoted numbers":   strings.NewReplacer("0.999", "'0.999'", "max: 2", "max: '2'", "version: 1", "version: '1'").Replace(clean),
		"empty keys":       clean + "faults:\nabort:\nsteady:\n",
		"anchors":          "x-base: &base {selector: a=b, namespace: staging}\n" + strings.Replace(clean, "selector: a=b", "<<: *base", 1),
	} {
		if diff := cmp.Diff(want, planOf(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLimits(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("x-0: &a0 [x, x]\n")
	for i := range 25 {
		fmt.Fprintf(&bomb, "x-%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, tt := range []struct{ text, want string }{
		{strings.Repeat("#", maxBytes+1), "1 MiB in all"},
		{bomb.String(), "with its aliases written out"},
		{"x-a: &a " + strings.Repeat("x", 1<<19) + "\nx-b: [" + strings.Repeat("*a, ", 9) + "]", "with its aliases written out"},
		{"x-a: &a {<<: *a}", "nested more than"},
	} {
		_, err := loadText(t, head+tt.text)
		wantError(t, err, tt.want)
		for _, use := range []string{"chaosMesh: big.yaml", "namespaceChurn: {template: big.yaml}"} {
			_, err = loadText(t, head+"faults: [{name: f, duration: 1s, "+use+"}]", "big.yaml", tt.text)
			wantError(t, err, tt.want)
		}
	}
}

func TestSecretsAreNeverPrinted(t *testing.T) {
	const secret = "hunter2"
	t.Setenv("TOKEN", secret+"\n")
	text := strings.Replace(churnFault("apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: "+secret+"}"),
		"/'}", "/', headers: {Authorization: {env: TOKEN}}}", 1)
	e, err := loadText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	if got := e.Workload.SecretHeaders["Authorization"].Reveal(); got != secret || e.CheckSecrets() != nil {
		t.Errorf("the secret is %q, want %q, and usable", got, secret)
	}
	encoded, _ := json.Marshal(e.Workload)
	printed := []string{planOf(t, text), string(encoded), fmt.Sprintf("%#v", e.Workload)}
	for _, workload := range []string{
		"{url: 'http://me:" + secret + "@localhost/'}",
		"{url: 'http://localhost/', headers: {x-api-key: " + secret + "}}",
	} {
		_, err := loadText(t, strings.Replace(head, "{url: 'http://localhost/'}", workload, 1))
		wantError(t, err, "{env: NAME}")
		printed = append(printed, fmt.Sprint(err))
	}
	for _, text := range printed {
		if strings.Contains(text, secret) {
			t.Errorf("the secret is in:\n%s", text)
		}
	}
	t.Setenv("TOKEN", "")
	wantError(t, e.CheckSecrets(), "TOKEN, which is empty or not set")
}

func examples(t *testing.T) []string {
	paths, _ := filepath.Glob("../../../../examples/experiments/*.yaml")
	if len(paths) == 0 {
		t.Fatal("found no example")
	}
	return paths
}

// These are the examples of the first release, and must not be edited.
func TestFilesOfVersion1Load(t *testing.T) {
	for name, faults := range map[string]int{"churn": 3, "chaos-mesh": 5, "fission-reuse": 0} {
		e, err := Load(filepath.Join("testdata", "version1", name+".yaml"))
		if err != nil || len(e.Faults) != faults {
			t.Errorf("%s: got %+v (%v), want %d faults", name, e, err, faults)
		}
	}
}

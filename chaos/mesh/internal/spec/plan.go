package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/shakedown/shakedown/internal/text/human"
)

// Plan says what a run would do. It is a YAML stream: the timeline as comments,
// and then the objects that would be created.
func (e *Experiment) Plan() (string, error) {
	var table, plan strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range slices.Concat(e.workloadRows(), e.timelineRows(), e.Invariants.rows(), e.Abort.rows()) {
		fmt.Fprintln(w, row)
	}
	if err := w.Flush(); err != nil {
		return "", err
	}
	for line := range strings.Lines(table.String()) {
		plan.WriteString("# " + line)
	}
	for _, f := range e.Faults {
		for _, obj := range f.objects() {
			text, err := yaml.Marshal(obj)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&plan, "---\n# for the fault %s\n%s", f.Name, text)
		}
	}
	return plan.String(), nil
}

type rows []string

func (r *rows) add(heading, format string, args ...any) {
	*r = append(*r, heading+"\t"+fmt.Sprintf(format, args...))
}

func (e *Experiment) workloadRows() (r rows) {
	w := e.Workload
	r.add("experiment", "%s", e.Name)
	r.add("namespaces", "%s", strings.Join(e.Namespaces, ", "))
	r.add("workload", "%s %s, %v a second, want status %v within %s", w.Method, shownURL(w.URL, w.Query), w.Rate, w.Status, human.Duration(w.Timeout))
	for _, name := range slices.Sorted(maps.Keys(w.Headers)) {
		r.add("header", "%s: %s", name, hidden)
	}
	for _, name := range slices.Sorted(maps.Keys(w.SecretHeaders)) {
		r.add("header", "%s: from %s", name, w.SecretHeaders[name])
	}
	if w.Body != "" {
		r.add("body", "%s", human.Quantity(int64(len(w.Body)), "byte"))
	}
	return r
}

func (e *Experiment) timelineRows() (r rows) {
	r.add("first", "prove the steady state for %s", human.Duration(e.Steady))
	for _, f := range e.Faults {
		r.add("at "+human.Duration(f.At), "%s, for %s: %s", f.Name, human.Duration(f.Duration), f.action())
	}
	r.add("last", "heal, and demand recovery within %s", human.Duration(e.Recovery))
	return r
}

func (f Fault) action() string {
	switch {
	case f.ChaosMesh != nil:
		return fmt.Sprintf("create its %s in %s", f.ChaosMesh.Object.GetKind(), f.ChaosMesh.Object.GetNamespace())
	case f.NamespaceChurn != nil:
		return fmt.Sprintf("make and delete %s, with %s in each",
			human.Quantity(int64(f.NamespaceChurn.Count), "namespace"), human.Quantity(int64(len(f.NamespaceChurn.Template)), "object"))
	case f.PodKill != nil:
		return fmt.Sprintf("delete %s with %s in %s", human.Quantity(int64(f.PodKill.Count), "pod"), f.PodKill.Selector, f.PodKill.Namespace)
	}
	p := f.HandlerPanic
	return fmt.Sprintf("panic at %s in %s of requests, with the secret from %s", p.Where, percent(p.Share), p.Secret)
}

func percent(share float64) string { return fmt.Sprintf("%.6g%%", 100*share) }

func (inv Invariants) rows() (r rows) {
	heading := map[When]string{Always: "always", AfterRecovery: "after recovery"}
	for _, b := range inv.SuccessRate {
		r.add(heading[b.When], "at least %s of requests succeed", percent(b.Min))
	}
	for _, b := range inv.Latency {
		r.add(heading[b.When], "%s of requests take at most %s", percent(b.Quantile), human.Duration(b.Max))
	}
	for _, b := range inv.Pods {
		r.add(heading[b.When], "pods with %s in %s: %s", b.Selector, b.Namespace, b.bounds())
	}
	for _, b := range inv.Metric {
		r.add(heading[b.When], "%s", b.bounds())
	}
	for _, name := range slices.Sorted(maps.Keys(inv.Waive)) {
		r.add("waived", "%s: %q", name, inv.Waive[name])
	}
	return r
}

func (p Pods) bounds() string {
	text := fmt.Sprintf("%d spare", p.Spare)
	if p.Max > 0 {
		text += fmt.Sprintf(", at most %d more", p.Max)
	}
	if p.Reuse {
		text += ", idle ones are reused"
	}
	if p.IdleTimeout > 0 {
		text += ", drained after " + human.Duration(p.IdleTimeout)
	}
	return text
}

func (m Metric) bounds() string {
	var labels, limits []string
	for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
		labels = append(labels, fmt.Sprintf("%s=%q", name, m.Labels[name]))
	}
	if m.Min != nil {
		limits = append(limits, fmt.Sprint("at least ", *m.Min))
	}
	if m.Max != nil {
		limits = append(limits, fmt.Sprint("at most ", *m.Max))
	}
	verb := "is"
	if m.Increase {
		verb = "grows by"
	}
	return fmt.Sprintf("%s{%s} at %s %s %s", m.Name, strings.Join(labels, ","), shownURL(m.URL, m.Query), verb, strings.Join(limits, " and "))
}

func (a Abort) rows() (r rows) {
	if a.SuccessRateBelow > 0 {
		r.add("abort", "if under %s of requests succeed over %s", percent(a.SuccessRateBelow), human.Duration(a.Window))
	}
	if a.ConsecutiveFailures > 0 {
		r.add("abort", "after %s in a row", human.Quantity(int64(a.ConsecutiveFailures), "failure"))
	}
	if a.PodsAbove > 0 {
		r.add("abort", "above %s", human.Quantity(int64(a.PodsAbove), "pod"))
	}
	return r
}

// objects returns what f creates, in a form that is fit to print.
func (f Fault) objects() []map[string]any {
	if f.ChaosMesh != nil {
		return []map[string]any{shownManifest(f.ChaosMesh.Object)}
	}
	if f.NamespaceChurn == nil {
		return nil
	}
	ns := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	ns.SetName(Placeholder)
	if len(f.NamespaceChurn.Labels) > 0 {
		ns.SetLabels(f.NamespaceChurn.Labels)
	}
	all := []map[string]any{ns.Object}
	for _, obj := range f.NamespaceChurn.Template {
		obj = obj.DeepCopy()
		obj.SetNamespace(Placeholder)
		if obj.GetKind() == "Secret" {
			obj.SetAnnotations(nil) // kubectl keeps a copy of the data in one
			for _, key := range []string{"data", "stringData"} {
				if obj.Object[key] != nil {
					obj.Object[key] = hidden
				}
			}
		}
		hideProbes(obj.Object)
		all = append(all, obj.Object)
	}
	return all
}

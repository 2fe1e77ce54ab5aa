package spec

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxVisits bounds the work on a Workflow whose steps each name the next many times.
const maxVisits = 10 * maxFaults

// A timeline lays the steps of a Workflow out as faults. Times count from its start.
type timeline struct {
	whole     Fault
	meta      metadata
	templates map[string]value
	// within holds the steps that contain the present one.
	within []string
	visits int
	faults []Fault
}

// never is the end of a step that has no deadline, in one that has none either.
const never = time.Duration(1<<63 - 1)

// workflow returns a fault for each step that acts. A duration of f is a deadline for them all.
func workflow(v value, meta metadata, f Fault) []Fault {
	before := v.l.mistakes
	m := v.mapping("v1alpha1.WorkflowSpec")
	entry := m.need("entry", "the name of the template to begin with")
	t := &timeline{whole: f, meta: meta, templates: map[string]value{}}
	for _, item := range m.need("templates", "the list of steps").list() {
		name := item.find("name")
		if _, twice := t.templates[name.peek()]; twice || !isObjectName(name.peek()) {
			name.want("a name that no other template has, of lower-case letters, digits, inner hyphens and dots")
		}
		t.templates[name.peek()] = item
	}
	m.done()
	if v.l.mistakes > before {
		return nil
	}
	limit := never
	if f.Duration > 0 {
		limit = f.Duration
	}
	t.place(entry, 0, limit)
	if len(t.faults) == 0 && v.l.mistakes == before {
		entry.fail("this Workflow would do nothing; give it a step that is a fault")
	}
	return t.faults
}

// place lays out the step that ref names, and returns when it ends.
func (t *timeline) place(ref value, start, limit time.Duration) (end time.Duration) {
	name := ref.text()
	step, found := t.templates[name]
	t.visits++
	switch {
	case t.visits > maxVisits:
		ref.l.report(ref.file, ref.line, "written out, this Workflow has over %d steps; split it", maxVisits)
	case !found:
		ref.fail("no template is named %.60q; %s", name, suggest(name, slices.Sorted(maps.Keys(t.templates))))
	case slices.Contains(t.within, name):
		ref.fail("%s contains itself, and would never end", name)
	case start >= limit:
		ref.fail("%s would never begin, as the time is up after %v; raise the deadline above it or the fault's duration, or remove it", name, limit)
	case start > maxDuration:
		ref.fail("%s would begin after more than 24h; split the Workflow", name)
	default:
		t.within = append(t.within, name)
		end = t.step(step, start, limit)
		t.within = t.within[:len(t.within)-1]
	}
	return max(start, end)
}

func (t *timeline) step(v value, start, limit time.Duration) (end time.Duration) {
	m := v.mapping("v1alpha1.Template")
	name := m.get("name").text()
	given := m.need("templateType", "Serial, Parallel, Suspend or a kind of chaos")
	kind := given.kind("Schedule", "Serial", "Parallel", "Suspend")
	if given.set() && kind == "" {
		return start
	}
	defer m.done()
	m.get("abortWithStatusCheck") // without a StatusCheck it means nothing
	if deadline := m.get("deadline").duration(0); deadline > 0 {
		limit = min(limit, start+deadline)
	}
	switch kind {
	case "":
		return start
	case "Serial", "Parallel":
		end = start
		for _, child := range m.need("children", "the names of its steps").list() {
			if kind == "Serial" {
				start = end
			}
			end = max(end, t.place(child, start, limit))
		}
		return end
	}
	if limit == never {
		v.fail("%s would never end; give it a deadline, or the fault a duration", name)
		limit = start + time.Second // to go on finding mistakes
	}
	if kind != "Suspend" {
		t.add(name, kind, m.need(bodyKey(kind), "what the fault selects and does"), start, limit)
	}
	return limit
}

func (t *timeline) add(name, kind string, body value, start, end time.Duration) {
	f := Fault{Name: t.whole.Name + "/" + name, At: t.whole.At + start, Duration: end - start}
	own := body.find("duration")
	if kind == "Schedule" {
		kind, body = scheduled(body)
		f.Duration = min(f.Duration, body.find("duration").duration(f.Duration))
	} else if own.set() {
		own.fail("Chaos Mesh refuses a duration in a Workflow; give the step a deadline instead")
	}
	if kind == "" || !body.set() {
		return
	}
	number := len(t.faults) + 1
	if slices.ContainsFunc(t.faults, func(other Fault) bool { return other.Name == f.Name }) {
		f.Name += fmt.Sprint("#", number)
	}
	meta := t.meta
	meta.name = fmt.Sprintf("%s.step-%d", t.whole.Name, number)
	f.ChaosMesh = manifest(kind, meta, body, f)
	t.faults = append(t.faults, f)
}

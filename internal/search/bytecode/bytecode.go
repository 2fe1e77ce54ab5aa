// Package bytecode turns a fuzzer's bytes into a scenario, and back.
//
// Each byte says what it is, so every input is valid, and a byte that is changed,
// added or removed affects only the step that it is in:
//
//	11oooooo  begins a step: an op by its index, or a repeat or a together
//	10mmmfff  begins the value of field fff, in form mmm
//	0ddddddd  is a digit of that value
//
// The values before the first step are the configuration. A group's fields are
// how many of the following steps it holds, and how often it repeats them.
//
// An index wraps round, so an input begins by saying how many ops and settings its
// contract had. It then stands for the same scenario when more have been added at the end.
package bytecode

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

const (
	stepMark, valueMark = 0xc0, 0x80
	// Random bytes make a group of one step in sixteen.
	repeatCode, togetherCode = 60, 62
)

// What lies past these limits is ignored or cut down.
const (
	maxBytes  = 16 << 10
	maxSteps  = 500
	maxDepth  = 3
	maxRacers = 8
	maxLength = 4_000_000
)

var (
	span  = contract.Int("span", 1, 1, maxSteps)
	times = contract.Int("times", 2, 1, maxLength)
	group = []*contract.Field{times.Field, span.Field}
)

// header is followed by the counts of ops and of settings.
const header = "\x00shk"

// firstOps and firstSettings hold the counts for inputs with no header, as the first release wrote them,
// and firstAlone the ops that did not race then.
var (
	firstOps      = map[string]int{"backoff": 4, "limiter": 9, "pool": 19, "runner": 9, "service": 25, "workers": 6}
	firstSettings = map[string]int{"backoff": 5, "limiter": 2, "pool": 3, "runner": 4, "workers": 1}
	firstAlone    = map[string][]string{"limiter": {"allow-n", "allow", "start-wait"}, "workers": {"sleep"}}
)

// largest holds the fields whose limits have since been raised for pinned settings. An
// input keeps to the first, and so means what it did, and plays within Go's time limit.
var largest = map[[2]string]int64{
	{"pool", "size"}: 2000, {"pool", "per-resource"}: 2000, {"pool", "weight"}: 2000, {"pool", "to"}: 2000, {"workers", "size"}: 1024,
}

// Decode returns the scenario that data stands for, with no schedule.
func Decode(p *play.Plan, data []byte) contract.Scenario {
	d := decoder{contract: p.Contract, ops: p.Ops, data: data[:min(len(data), maxBytes)]}
	settings := len(p.Config)
	if rest, ok := bytes.CutPrefix(d.data, []byte(header)); ok && len(rest) > 1 {
		d.ops, settings, d.data = p.Ops[:min(max(int(rest[0]), 1), len(p.Ops))], int(rest[1]), rest[2:]
	} else if n, ok := firstOps[p.Contract]; ok {
		settings = cmp.Or(firstSettings[p.Contract], settings)
		d.ops, d.alone = p.Ops[:min(n, len(p.Ops))], firstAlone[p.Contract]
	}
	if n := len(p.Pinned); n > 0 {
		d.config = p.Pinned[pinned.In(d.args([]*contract.Field{pinned.Field}))%n]
	} else {
		// What the bytes leave out is plain, but is still shown.
		args := d.args(p.Config[:min(settings, len(p.Config))])
		for _, f := range p.Config {
			d.config = append(d.config, contract.Arg{Field: f, Raw: args.Raw(f)})
		}
		d.config = p.Fitted(d.config)
	}
	return contract.Scenario{Config: d.config, Steps: d.steps(maxSteps, 0, maxLength)}
}

var pinned = contract.Int("pinned", 0, 0, 1<<20)

type decoder struct {
	contract string
	ops      []*contract.Op
	// alone names ops that are not to race.
	alone  []string
	data   []byte
	config contract.Args
	count  int
}

// steps reads up to n steps, that may unroll to room.
func (d *decoder) steps(n, depth int, room int64) []contract.Step {
	var steps []contract.Step
	for ; n > 0 && len(d.data) > 0 && d.count < maxSteps && room > 0; n-- {
		code := int(d.data[0] &^ stepMark)
		d.data = d.data[1:]
		d.count++
		next := []contract.Step{}
		if code < repeatCode {
			op := d.ops[code%len(d.ops)]
			next = append(next, op.With(d.args(op.Fields)...))
		} else if args := d.args(group); depth < maxDepth {
			next = d.grouped(code, int64(times.In(args)), d.steps(span.In(args), depth+1, room), room)
		}
		steps = append(steps, next...)
		room -= contract.Scenario{Steps: next}.Length()
	}
	return steps
}

// grouped returns body as a group, or as it is if it cannot be that group.
func (d *decoder) grouped(code int, n int64, body []contract.Step, room int64) []contract.Step {
	switch {
	case len(body) == 0:
		return nil
	case code < togetherCode:
		return []contract.Step{contract.Repeat(max(1, min(n, room/contract.Scenario{Steps: body}.Length())), body...)}
	case len(body) > maxRacers || slices.ContainsFunc(body, func(s contract.Step) bool { return !s.Op.Races || slices.Contains(d.alone, s.Op.Name) }):
		return body
	}
	return []contract.Step{contract.Together(body...)}
}

// args reads values up to the next step.
func (d *decoder) args(fields []*contract.Field) contract.Args {
	var args contract.Args
	for len(d.data) > 0 && d.data[0] < stepMark {
		field, form := 0, round // for digits that no mark comes before
		if mark := d.data[0]; mark >= valueMark {
			field, form, d.data = int(mark&7), forms[mark>>3&7], d.data[1:]
		}
		end := slices.IndexFunc(d.data, func(b byte) bool { return b >= valueMark })
		if end < 0 {
			end = len(d.data)
		}
		if len(fields) > 0 {
			f := fields[field%len(fields)]
			bounded := *f
			bounded.Max = cmp.Or(largest[[2]string{d.contract, f.Name}], f.Max)
			args = args.With(f.Clamp(value(&bounded, form, d.data[:end], d.config).Raw))
		}
		d.data = d.data[end:]
	}
	return args
}

// Encode returns bytes that decode to s, if s is within the limits.
func Encode(p *play.Plan, s contract.Scenario) []byte {
	data := append([]byte(header), byte(len(p.Ops)), byte(len(p.Config)))
	if len(p.Pinned) > 0 {
		data = appendArgs(data, []*contract.Field{pinned.Field}, contract.Args{pinned.Is(slices.IndexFunc(p.Pinned, s.Config.Equal))})
	} else {
		data = appendArgs(data, p.Config, s.Config)
	}
	return appendSteps(data, p, s.Steps)
}

func appendSteps(data []byte, p *play.Plan, steps []contract.Step) []byte {
	for _, s := range steps {
		code, fields, args := slices.Index(p.Ops, s.Op), s.Op.Fields, s.Args
		if s.IsRepeat() {
			code, fields, args = repeatCode, group, contract.Args{times.Is(int(min(s.Times, maxLength))), span.Is(len(s.Steps))}
		} else if s.IsTogether() {
			code, fields, args = togetherCode, group, contract.Args{span.Is(len(s.Steps))}
		}
		data = appendSteps(appendArgs(append(data, stepMark|byte(code)), fields, args), p, s.Steps)
	}
	return data
}

func appendArgs(data []byte, fields []*contract.Field, args contract.Args) []byte {
	for i, f := range fields {
		if a := (contract.Arg{Field: f, Raw: args.Raw(f)}); a.Raw != f.Plain && f.Kind != contract.KindSite {
			form, digits := digitsOf(a)
			data = append(append(data, valueMark|byte(slices.Index(forms[:], form))<<3|byte(i)), digits...)
		}
	}
	return data
}

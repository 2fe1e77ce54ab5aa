package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
)

// WriteJUnit writes r as JUnit XML, with a suite for each target and a case for
// each invariant. Only one that held is a pass: a violation is a failure, a target
// that could not be run is an error, and the rest are skipped, with the reason.
func (r *Report) WriteJUnit(w io.Writer) error {
	d := r.digest()
	doc := junitSuites{Name: "shakedown"}
	doc.add(d.runSuite())
	for _, g := range d.Groups {
		doc.add(g.suite())
	}
	data, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

// xmlText is written with its control characters spelled out, since XML has no
// way to hold most of them.
type xmlText string

func (t xmlText) MarshalText() ([]byte, error) { return []byte(terminal.Text(string(t))), nil }

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name xmlText `xml:"name,attr"`
	junitCounts
	Time       string          `xml:"time,attr,omitempty"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Out        xmlText         `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  xmlText `xml:"name,attr"`
	Value xmlText `xml:"value,attr"`
}

type junitCase struct {
	Name    xmlText       `xml:"name,attr"`
	Class   xmlText       `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Out     xmlText       `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message xmlText `xml:"message,attr"`
	Text    xmlText `xml:",chardata"`
}

func outcome(state, why, text string) *junitOutcome {
	return &junitOutcome{xmlText(strings.TrimSuffix(state+": "+firstLine(why), ": ")), xmlText(text)}
}

func (doc *junitSuites) add(s junitSuite) {
	for _, c := range s.Cases {
		for _, n := range []*junitCounts{&s.junitCounts, &doc.junitCounts} {
			n.Tests++
			switch {
			case c.Failure != nil:
				n.Failures++
			case c.Error != nil:
				n.Errors++
			case c.Skipped != nil:
				n.Skipped++
			}
		}
	}
	doc.Suites = append(doc.Suites, s)
}

func (s *junitSuite) set(name, value string) {
	if value != "" {
		s.Properties = append(s.Properties, junitProperty{xmlText(name), xmlText(value)})
	}
}

// runSuite holds what belongs to no one target. What went unchecked gets a case,
// because few viewers show properties.
func (d *digest) runSuite() junitSuite {
	s := junitSuite{Name: "shakedown"}
	skip := func(name, state, why string) {
		s.Cases = append(s.Cases, junitCase{Name: xmlText(name), Class: s.Name, Skipped: outcome(state, why, "")})
	}
	s.set("verdict", d.Headline)
	for _, f := range d.Facts {
		s.set(strings.ToLower(f.Name), f.Value)
	}
	for _, m := range d.Modules {
		s.set("module "+m.Path, strings.TrimSuffix(m.Version+"; "+m.drift(), "; "))
	}
	if d.Partial {
		skip("the search finished", "partial", partialNotice)
	}
	if len(d.Groups) == 0 {
		skip("a target was checked", notSearched, d.Headline)
	}
	var out strings.Builder
	for _, warning := range d.Warnings {
		fmt.Fprintln(&out, "warning:", warning)
	}
	if c := d.Comparison; c != nil {
		s.set("baseline", c.baseline())
		for _, ch := range c.Changes {
			name := strings.TrimSpace(ch.Target + " " + ch.Invariant)
			fmt.Fprintf(&out, "%s: %s: %s\n", ch.Kind, name, ch.Detail)
			if ch.Kind == Vanished || ch.Kind == NoLongerExercised {
				skip(name, string(ch.Kind), ch.Detail)
			}
		}
		for _, diff := range c.Diffs {
			fmt.Fprintf(&out, "the %s of %s changed:\n%s\n", diff.Of, diff.Target, diff.Text)
		}
	}
	s.Out = xmlText(out.String())
	return s
}

func (g group) suite() junitSuite {
	first := g.Searches[0]
	s := junitSuite{Name: xmlText(g.Name + " (" + g.Place + ")")}
	class := xmlText(strings.Join(strings.Fields(first.Package+" "+first.Test+" "+first.Name), "."))
	var elapsed time.Duration
	for _, t := range g.Searches {
		elapsed += t.Elapsed
		search := cmp.Or(t.Search, "search")
		s.set(search, t.effort())
		s.set(search+" faults", t.faultCounts())
	}
	s.set("settings", first.settingList())
	if g.Hint != nil {
		s.Out = xmlText(g.Hint.Text(g.Name))
	}
	s.Time = fmt.Sprintf("%.3f", elapsed.Seconds())
	switch g.State {
	case couldNotRun:
		s.Cases = append(s.Cases, junitCase{Name: "the target ran", Class: class, Error: outcome(g.State, g.Error, g.Error)})
	case notSearched:
		s.Cases = append(s.Cases, junitCase{Name: "the target ran", Class: class, Skipped: outcome(g.State, "", "")})
	}
	for _, res := range g.Results {
		s.Cases = append(s.Cases, res.junitCase(class))
	}
	return s
}

func (r Result) junitCase(class xmlText) junitCase {
	c := junitCase{Name: xmlText(r.Invariant), Class: class}
	c.Out = xmlText(strings.TrimSpace(r.Guarantee + "\n" + human.Quantity(r.Checks, "check") + "\n" + r.remark()))
	switch r.Verdict {
	case contract.Held:
	case contract.Violated:
		why := r.Guarantee
		if r.Violation != nil {
			why = r.Violation.Message
		}
		text := r.String()
		for _, other := range r.Others {
			text += "\n\n" + other.String()
		}
		c.Failure = outcome(string(r.Verdict), why, text)
	default:
		c.Skipped = outcome(string(r.Verdict), cmp.Or(r.remark(), r.Guarantee), r.String())
	}
	return c
}

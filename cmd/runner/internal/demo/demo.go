// Package demo tells the stories of the incidents that Shakedown was made to
// prevent. Every figure in them comes from a run that is made as they are told.
package demo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"testing"

	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/report"
)

// A story is told in scenes.
type story []scene

// A scene is one search or replay. Its name is that of its subtest, by which a
// worker process finds it again.
type scene struct {
	name string
	// before prints its introduction.
	before func(*narrator)
	search func(*testing.T) *report.Report
	// after says what was found, or returns why that is not what was expected.
	after func(*narrator, *report.Report) error
}

// stockRuntime makes a search play in this program, unscheduled, so that the demo needs no toolchain.
func stockRuntime(o *search.Options) { o.Stock = "the demo builds nothing" }

var stories = []story{elevenDays(), podPerRequest()}

// Main tells the stories to w, and exits with the code that finish returns. It
// has to exit: virtual time needs a *testing.T, only testing.Main hands one out,
// and that never returns.
func Main(w io.Writer, color bool, finish func(*report.Report, error) int) {
	os.Args = os.Args[:1] // package testing would refuse the command's flags
	asTest(func(t *testing.T) {
		// Exiting here keeps "PASS" out of the output.
		os.Exit(finish(tell(t, &narrator{w, color})))
	})
}

// Work is what a search's worker process runs instead of [Main]. Its flags pick
// out one scene. It exits too.
func Work() {
	asTest(func(t *testing.T) {
		for _, scenes := range stories {
			for _, s := range scenes {
				t.Run(s.name, func(t *testing.T) { s.search(t) })
			}
		}
	})
}

func asTest(f func(*testing.T)) {
	testing.Main(regexp.MatchString, []testing.InternalTest{{Name: "Demo", F: f}}, nil, nil)
}

func tell(t *testing.T, n *narrator) (*report.Report, error) {
	all := &report.Report{Schema: report.Schema, Partial: true}
	for _, scenes := range stories {
		for _, s := range scenes {
			s.before(n)
			var r *report.Report
			if !t.Run(s.name, func(t *testing.T) { r = s.search(t) }) || r == nil {
				return all, fmt.Errorf("the search of %s could not be run", s.name)
			}
			all.Seed = r.Seed
			all.Targets = append(all.Targets, r.Targets...)
			all.Results = append(all.Results, r.Results...)
			if why := r.Targets[0].Error; why != "" {
				return all, errors.New(why)
			}
			if err := s.after(n, r); err != nil {
				return all, fmt.Errorf("the story did not go as told: %w", err)
			}
		}
	}
	all.Partial = false
	n.say("To search your own code, write an adapter of about twenty lines and run\n`runner check`.")
	return all, nil
}

type narrator struct {
	w     io.Writer
	color bool
}

func (n *narrator) say(format string, args ...any) { fmt.Fprintf(n.w, format+"\n", args...) }

func (n *narrator) stress(style terminal.Style, format string, args ...any) {
	n.say("%s", style.Paint(fmt.Sprintf(format, args...), n.color))
}

package search

import (
	"errors"
	"testing"

	"github.com/shakedown/shakedown/internal/play"
)

// endTest ends the search, as the adapter has failed or skipped the test.
func (s *search) endTest(c *failure) {
	c.once = s.InProcess // a test that has failed here stays failed
	if !c.once {
		original := *c
		c.shrink()
		if !c.confirm() {
			*c = original
		}
	}
	s.testEnded = c.finding.Message
	text := "with " + c.scenario.String()
	if c.finding.Stacks != "" {
		text = c.finding.Stacks + "\n" + text
	}
	if s.testEnded == play.TestSkipped {
		s.doubt, s.cannotJudge = "its adapter skipped the test:\n"+text, true
	} else {
		s.fail(errors.New("its adapter failed the test:\n" + text))
	}
}

// followAdapter stops t if the adapter has stopped the worker's.
func (s *search) followAdapter(t testing.TB) {
	t.Helper()
	switch s.testEnded {
	case play.TestSkipped:
		t.Skipf("shakedown: %s: %s", s.plan.Name, s.doubt)
	case play.TestStopped:
		t.FailNow()
	}
}

package main

import (
	"io"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/internal/repotest/thorough"
)

func TestOnlyFaultyCodeRaisesAnAlarm(t *testing.T) {
	thorough.Only(t)
	t.Chdir("../../..")
	*seeds = 2
	scratch := t.TempDir()
	for tests, want := range map[string]string{
		"^TestCorrectBreakersPass$/strict": "",
		"^TestADeclaration/KeepsFailures":  "violated: breaker.",
		"^TestThatIsNotThere$":             "0 reports",
	} {
		var all ledger
		err := suite{"contract/breakertest", tests}.run(scratch, &all)
		if err == nil {
			err = all.summarize(io.Discard)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", tests, err, want)
		}
	}
}

package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLogGetsPlainLinesAndAHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := New(&out)
		d.Step("building")
		d.Status("too soon")
		time.Sleep(heartbeat)
		d.Status("alive")
		d.Status("too soon")
		d.Log("done \x1b[2J")
		if got, want := out.String(), "building\nalive\ndone \\x1b[2J\n"; got != want || Color(&out) {
			t.Errorf("got %q, want %q and no colour", got, want)
		}
	})
}

func TestTerminalErasesWhatItDrew(t *testing.T) {
	var out strings.Builder
	d := &Display{w: &out, height: func() int { return 3 }}
	d.Step("building")
	d.Status("one", "two", "off the screen")
	d.Log("kept")
	d.Status()
	got := strings.NewReplacer("\x1b[?7l", "", "\x1b[?7h", "", "\r\x1b[", "<erase ", "A\x1b[J", ">").Replace(out.String())
	if want := "building\n<erase 1>one\ntwo\n<erase 2>kept\none\ntwo\n<erase 2>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

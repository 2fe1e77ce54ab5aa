package terminal

import "testing"

func TestText(t *testing.T) {
	const hostile = "é\x1b[2J\r\u009b\n\t"
	for _, tt := range []struct{ got, want string }{
		{Text(hostile), `é\x1b[2J\r\u009b` + "\n\t"},
		{Line(hostile), `é\x1b[2J\r\u009b\n\t`},
		{Green.Paint("held", true), "\x1b[32mheld\x1b[0m"},
		{Green.Paint("held", false), "held"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

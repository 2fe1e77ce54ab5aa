// Package progress tells the user what the command is doing: in a block that is
// redrawn on a terminal, and in plain lines anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/shakedown/shakedown/internal/text/terminal"
)

// heartbeat is how often a log gets the status: often enough that a CI system
// does not take a long search for a hung one.
const heartbeat = 30 * time.Second

// A Display shows lines that stay, above a status that is replaced. It is safe
// for concurrent use.
type Display struct {
	w io.Writer
	// height counts the rows of the terminal. It is nil if w is not one.
	height func() int

	mu       sync.Mutex
	status   []string
	drawn    int // lines of status on the screen
	lastLine time.Time
}

// New returns a display that writes to w.
func New(w io.Writer) *Display {
	d := &Display{w: w, lastLine: time.Now()}
	if fd, ok := terminalOf(w); ok {
		d.height = func() int {
			if _, height, err := term.GetSize(fd); err == nil && height > 0 {
				return height
			}
			return 24
		}
	}
	return d
}

// Color reports whether what is written to w should be coloured.
func Color(w io.Writer) bool {
	_, ok := terminalOf(w)
	return ok && os.Getenv("NO_COLOR") == ""
}

func terminalOf(w io.Writer) (fd int, ok bool) {
	f, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	return int(f.Fd()), term.IsTerminal(int(f.Fd()))
}

// Log prints a line that stays.
func (d *Display) Log(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.draw(terminal.Line(fmt.Sprintf(format, args...)) + "\n")
	d.lastLine = time.Now()
}

// Step says that a step has begun. A terminal shows that until the next status,
// and a log keeps it.
func (d *Display) Step(format string, args ...any) {
	if d.height == nil {
		d.Log(format, args...)
	} else {
		d.Status(fmt.Sprintf(format, args...))
	}
}

// Status replaces the status, or with no lines removes it. A log gets it only
// after a silence.
func (d *Display) Status(lines ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status = lines
	if d.height != nil {
		d.draw("")
	} else if time.Since(d.lastLine) >= heartbeat {
		for _, line := range lines {
			fmt.Fprintln(d.w, terminal.Line(line))
		}
		d.lastLine = time.Now()
	}
}

// draw puts text where the status was, and the status below it, in one write.
func (d *Display) draw(text string) {
	if d.height == nil {
		fmt.Fprint(d.w, text)
		return
	}
	var b strings.Builder
	if d.drawn > 0 {
		fmt.Fprintf(&b, "\r\x1b[%dA\x1b[J", d.drawn)
	}
	b.WriteString(text)
	// A line that wrapped, or scrolled away, could not be erased. So the
	// terminal is told to cut long ones, which it does by their true width.
	d.drawn = min(len(d.status), d.height()-1)
	for _, line := range d.status[:d.drawn] {
		b.WriteString("\x1b[?7l" + terminal.Line(line) + "\x1b[?7h\n")
	}
	fmt.Fprint(d.w, b.String())
}

// Bar draws a fraction from 0 to 1.
func Bar(fraction float64) string {
	const width = 20
	full := int(min(max(fraction, 0), 1) * width)
	return "[" + strings.Repeat("=", full) + strings.Repeat(" ", width-full) + "]"
}

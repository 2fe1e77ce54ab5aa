package steady

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

// NotRecovered says how [Recovers] was broken. Setting is the name under which the user gives
// the time to recover.
func NotRecovered(recovery time.Duration, setting string, failure error) error {
	return fmt.Errorf("%s after the last fault, %w\n(if it needs longer, raise %s)", human.Duration(recovery), failure, setting)
}

// Lateness judges [LateNamespace]. It blames a namespace's being late only for what did not
// also go wrong in one that was there from the start.
type Lateness struct{ early, late error }

// Failed records work that went wrong with no fault to explain it.
func (l *Lateness) Failed(inLateNamespace bool, err error) {
	if inLateNamespace {
		l.late = cmp.Or(l.late, err)
	} else {
		l.early = cmp.Or(l.early, err)
	}
}

// Check returns what went wrong in a late namespace, if anything, and whether lateness is to blame.
func (l *Lateness) Check() (blame bool, err error) {
	switch {
	case l.late == nil:
		return false, nil
	case l.early != nil:
		return false, fmt.Errorf("%w, but a namespace that was there from the start had trouble too", l.late)
	}
	return true, fmt.Errorf("in a namespace created while the service was running, and with no other fault on, %w", l.late)
}

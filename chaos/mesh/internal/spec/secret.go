package spec

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// A Secret names an environment variable. It never holds the value, so no way of
// printing or encoding an [Experiment] can give one away.
type Secret struct {
	Env string
}

// Reveal returns the value, less the space around it: a secret that was read from
// a file often ends in a newline.
func (s Secret) Reveal() string { return strings.TrimSpace(os.Getenv(s.Env)) }

func (s Secret) String() string { return "$" + s.Env }

// Secrets returns all that e uses.
func (e *Experiment) Secrets() []Secret {
	var all []Secret
	for _, s := range e.Workload.SecretHeaders {
		all = append(all, s)
	}
	for _, f := range e.Faults {
		if f.HandlerPanic != nil {
			all = append(all, f.HandlerPanic.Secret)
		}
	}
	return all
}

// CheckSecrets says which secrets cannot be sent. Load does not, because a dry run
// and a clean-up need none.
func (e *Experiment) CheckSecrets() error {
	var errs []error
	for _, s := range e.Secrets() {
		switch value := s.Reveal(); {
		case value == "":
			errs = append(errs, fmt.Errorf("%s needs a secret in the environment variable %s, which is empty or not set", e.Path, s.Env))
		case strings.ContainsFunc(value, isControl):
			errs = append(errs, fmt.Errorf("the environment variable %s holds a control character, which no HTTP header may", s.Env))
		}
	}
	return errors.Join(errs...)
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

package spec

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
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
	all := slices.Collect(maps.Values(e.Workload.SecretHeaders))
	all = slices.AppendSeq(all, maps.Values(e.Workload.Query))
	for _, m := range e.Invariants.Metric {
		all = slices.AppendSeq(all, maps.Values(m.Query))
	}
	for _, f := range e.Faults {
		if f.HandlerPanic != nil {
			all = append(all, f.HandlerPanic.Secret)
		}
	}
	return all
}

// Literals returns the query values, header values and body that the file spells
// out. Any of them may be a credential.
func (e *Experiment) Literals() []string {
	all := append(slices.Collect(maps.Values(e.Workload.Headers)), e.Workload.Body)
	addresses := []string{e.Workload.URL}
	for _, m := range e.Invariants.Metric {
		addresses = append(addresses, m.URL)
	}
	for _, address := range addresses {
		_, _, values := parameters(address)
		for _, value := range values {
			decoded, _ := url.QueryUnescape(value) // empty if it cannot be
			all = append(all, value, decoded)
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
			errs = append(errs, fmt.Errorf("the environment variable %s holds a control character, which no header or URL may", s.Env))
		}
	}
	return errors.Join(errs...)
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

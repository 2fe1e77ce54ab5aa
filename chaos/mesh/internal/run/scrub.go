package run

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
)

// shortestLiteral spares values such as the 1 of page=1, which are no credentials
// and would match in any address.
const shortestLiteral = 4

// scrubber hides each secret and each of the further values, also as an error
// would quote it, and the token of one like "Bearer token".
func scrubber(e *spec.Experiment, further ...string) *strings.Replacer {
	var forms []string
	for _, s := range e.Secrets() {
		forms = append(forms, spellings(s.Reveal())...)
	}
	for _, value := range further {
		forms = append(forms, slices.DeleteFunc(spellings(value), func(form string) bool { return len(form) < shortestLiteral })...)
	}
	// The longest goes first, as one secret may begin with another.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[secret]")
	}
	return strings.NewReplacer(pairs...)
}

func spellings(value string) []string {
	if value == "" {
		return nil
	}
	quoted := strconv.Quote(value)
	return []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), value[strings.LastIndex(value, " ")+1:]}
}

// withoutLiterals is for an error that may quote a peer, which may have quoted the request.
// Only such errors lose the file's literal values, as one may also be a name that
// the rest of the report needs.
func (w *workload) withoutLiterals(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(w.scrub.Replace(withoutURL(err).Error()))
}

func withoutURL(err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		return u.Err
	}
	return err
}

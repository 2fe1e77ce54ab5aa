package spec

import (
	"cmp"
	"net/http"
	"regexp"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/http/httpguts"
)

func workload(v value) Workload {
	m := v.mapping("workload")
	w := Workload{
		URL:     m.need("url", "the address to call, such as http://localhost:8080/hello").url(),
		Method:  cmp.Or(m.get("method").choice("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"), "GET"),
		Query:   m.get("query").query(),
		Body:    m.get("body").text(),
		Rate:    m.get("rate").number(5, 0.01, 1000, "a number of requests a second, from 0.01 to 1000"),
		Timeout: m.get("timeout").duration(5 * time.Second),
	}
	w.Headers, w.SecretHeaders = headers(m.get("headers"))
	for _, item := range m.get("status").list() {
		w.Status = append(w.Status, item.integer(0, 200, 599))
	}
	if len(w.Status) == 0 {
		w.Status = []int{http.StatusOK}
	}
	m.done()
	return w
}

var (
	credentialHeader = regexp.MustCompile(`(?i)(authorization|cookie|token|secret|password|api-?key)$`)
	envName          = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

func headers(v value) (map[string]string, map[string]Secret) {
	open, secret, seen := map[string]string{}, map[string]Secret{}, map[string]bool{}
	for _, e := range v.entries() {
		name := http.CanonicalHeaderKey(e.key)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			e.path = v.below(withoutValue(e.key))
			e.fail("this is not the name of a header; use letters, digits and hyphens, and a space after the colon")
		case seen[name]:
			e.fail("this header is given twice; keep one of the two")
		case e.is(yaml.MappingNode) || credentialHeader.MatchString(name):
			secret[name] = e.secret()
		case !httpguts.ValidHeaderFieldValue(e.peek()):
			e.fail("a header may hold no line break or control character; write it on one line")
		default:
			open[name] = e.text()
		}
		seen[name] = true
	}
	return open, secret
}

// secret never quotes what it was given, which may be the secret itself.
func (v value) secret() Secret {
	if !v.is(yaml.MappingNode) {
		v.fail("a secret does not belong in the file; write {env: NAME}, and set that environment variable")
		return Secret{}
	}
	m := v.mapping("secret")
	env := m.need("env", "the name of an environment variable")
	m.done()
	if env.set() && !envName.MatchString(env.peek()) {
		env.fail("want the name of an environment variable, with no $, such as API_TOKEN")
	}
	return Secret{Env: env.peek()}
}

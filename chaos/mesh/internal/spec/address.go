package spec

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// hidden stands for a value that may be a credential.
const hidden = "(not shown)"

// url never quotes what it was given, which may hold a password.
func (v value) url() string {
	text := v.text()
	if !v.is(yaml.ScalarNode) {
		return ""
	}
	filled := strings.ReplaceAll(text, Placeholder, "namespace")
	switch u, err := url.Parse(filled); {
	case strings.ContainsAny(filled, "{}"):
		v.fail("the only placeholder is %s; write any other brace as %%7B or %%7D", Placeholder)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		v.fail("want a whole http or https address, such as http://localhost:8080/hello")
	case u.User != nil:
		v.fail("a password here would reach the report; send it as a header, with Authorization: {env: NAME}")
	}
	return text
}

// query reads the parameters of a URL whose values come from the environment.
func (v value) query() map[string]Secret {
	query := map[string]Secret{}
	for _, e := range v.entries() {
		e.path = v.below(withoutValue(e.key))
		query[e.key] = e.secret()
	}
	return query
}

// WithQuery returns a URL with its secret parameters. The result must not be printed.
func WithQuery(address string, query map[string]Secret) string {
	address, _, _ = strings.Cut(address, "#")
	for _, name := range slices.Sorted(maps.Keys(query)) {
		address = withParameter(address, url.QueryEscape(name)+"="+url.QueryEscape(query[name].Reveal()))
	}
	return address
}

func withParameter(address, parameter string) string {
	if strings.Contains(address, "?") {
		return address + "&" + parameter
	}
	return address + "?" + parameter
}

// parameters splits a URL as it was written. A part with no = is all value. The
// fragment, which is never sent, is dropped.
func parameters(address string) (base string, names, values []string) {
	address, _, _ = strings.Cut(address, "#")
	base, query, _ := strings.Cut(address, "?")
	for _, part := range strings.FieldsFunc(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(part, "=")
		// What ends in = may be a token in base64.
		if strings.Trim(value, "=") == "" {
			name, value = "", part
		}
		names, values = append(names, name), append(values, value)
	}
	return base, names, values
}

// shownURL has the names of a URL's parameters, and none of their values.
func shownURL(address string, query map[string]Secret) string {
	shown, names, _ := parameters(address)
	for _, name := range names {
		shown = withParameter(shown, strings.TrimPrefix(name+"="+hidden, "="))
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		shown = withParameter(shown, name+"="+query[name].String())
	}
	return shown
}

// withoutValue cuts a mistaken key where a value may have run into it, as in {X-Key:value}.
func withoutValue(key string) string {
	if i := strings.IndexAny(key, ":= "); i >= 0 && i < len(key)-1 {
		return key[:i+1] + "…"
	}
	return key
}

package endstate

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// A view is a state with all taken out that is sure to vary.
type view struct {
	groups  map[Name]group
	deleted []Name
}

// A group is the objects that share a name, once its generated part is replaced by a star.
type group struct {
	size int
	// fields holds, by path, the values that they have.
	fields map[string]string
}

func (s State) view(random func(Object) bool, ignore []string) view {
	var aliases words
	names := make([]Name, len(s.Objects))
	for i, o := range s.Objects {
		names[i] = o.Name
		if !slices.Contains(s.Given, o.Name) && (o.GenerateName != "" || o.JSON != nil && random(o)) {
			names[i].Name = o.GenerateName + "*"
			aliases = append(aliases, word{o.Name.Name, names[i].Name})
		}
	}
	// What is named after a made-up name varies only by that.
	aliases = aliases.longestFirst()
	for i, o := range s.Objects {
		names[i].Name = aliases.replace(names[i].Name)
		aliases = append(aliases, word{o.UID, "(the UID of " + names[i].String() + ")"})
	}
	values, v := map[Name]map[string][]string{}, view{map[Name]group{}, s.Deleted}
	for i, o := range s.Objects {
		if o.JSON == nil || slices.Contains(ignore, o.Kind) {
			continue
		}
		name := names[i]
		if values[name] == nil {
			values[name] = map[string][]string{}
		}
		for path, value := range o.fields(aliases, ignore) {
			values[name][path] = append(values[name][path], value)
		}
		v.groups[name] = group{v.groups[name].size + 1, map[string]string{}}
	}
	for name, paths := range values {
		for path, all := range paths {
			slices.Sort(all)
			v.groups[name].fields[path] = strings.Join(all, ", ")
		}
	}
	return v
}

var (
	instant = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z| ?[+-]\d\d:?\d\d( [A-Z]+)?( m=\S+)?)?`)
	lostUID = regexp.MustCompile(`00000000-0000-4000-8000-[0-9a-f]{12}`)
)

// An element is a JSON object.
type element = map[string]any

// fields returns the object's values by their paths.
func (o Object) fields(aliases words, ignore []string) map[string]string {
	var root element
	decoder := json.NewDecoder(strings.NewReader(aliases.replace(string(o.JSON))))
	decoder.UseNumber()
	_ = decoder.Decode(&root) // the cluster wrote it
	o.strip(root)
	fields := map[string]string{}
	flatten("", root, fields)
	for path := range fields {
		if slices.ContainsFunc(ignore, func(prefix string) bool { return within(o.Kind+"."+path, prefix) }) {
			delete(fields, path)
		}
	}
	return fields
}

func within(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// strip removes what only tells how the object came to be as it is.
func (o Object) strip(root element) {
	metadata, _ := root["metadata"].(element)
	status, _ := root["status"].(element)
	if observed, ok := status["observedGeneration"]; ok {
		status["observedGeneration"] = map[bool]string{true: "the latest", false: "behind"}[observed == metadata["generation"]]
	}
	// A condition's reason and message are prose, and one that is false may as well be absent.
	if conditions, ok := status["conditions"].([]any); ok {
		var kept []any
		for _, c := range conditions {
			if c, ok := c.(element); ok && c["status"] != "False" {
				kept = append(kept, element{"type": c["type"], "status": c["status"]})
			}
		}
		status["conditions"] = kept
	}
	for _, key := range []string{"uid", "resourceVersion", "generation", "managedFields", "creationTimestamp"} {
		delete(metadata, key)
	}
	if annotations, ok := metadata["annotations"].(element); ok {
		delete(annotations, "deployment.kubernetes.io/revision")
	}
	if !o.OwnStatus {
		delete(root, "status")
	}
}

// flatten leaves out what is empty. The order of a list does not count.
func flatten(path string, value any, into map[string]string) {
	switch value := value.(type) {
	case nil:
	case element:
		for key, part := range value {
			flatten(strings.TrimPrefix(path+"."+key, "."), part, into)
		}
	case []any:
		if keyed := byKey(value); keyed != nil {
			for key, part := range keyed {
				flatten(path+"["+key+"]", part, into)
			}
			return
		}
		texts := make([]string, len(value))
		for i, part := range value {
			texts[i] = text(part)
		}
		slices.Sort(texts)
		into[path] = "[" + strings.Join(texts, ", ") + "]"
	default:
		into[path] = text(value)
	}
}

// byKey returns a list by the name or the type of each element, or nil if those do not tell them apart.
func byKey(list []any) element {
	for _, field := range []string{"name", "type"} {
		keyed := element{}
		for _, part := range list {
			part, _ := part.(element)
			if key, ok := part[field].(string); ok {
				keyed[key] = part
			}
		}
		if len(keyed) == len(list) {
			return keyed
		}
	}
	return nil
}

func text(value any) string {
	s, ok := value.(string)
	if !ok {
		data, _ := json.Marshal(value) // it has just been decoded
		s = string(data)
	}
	if len(s) < len("2000-01-01T00:00:00") {
		return s
	}
	return lostUID.ReplaceAllString(instant.ReplaceAllString(s, "(a time)"), "(the UID of something gone)")
}

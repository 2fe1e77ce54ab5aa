package kube

import "hash/crc32"

// A generated name looks random, but depends only on its namespace, its prefix, and how
// many objects have had one before. So a create that is refused uses none up.

// prefixOf returns the key that counts the names with o's prefix.
func prefixOf(res *resource, o object) key {
	const maxPrefix = 58
	prefix := o.GetGenerateName()
	return key{res, o.GetNamespace(), prefix[:min(len(prefix), maxPrefix)]}
}

// freeName returns the next name with o's prefix that is not in use.
func (c *Cluster) freeName(res *resource, o object) string {
	prefix := prefixOf(res, o)
	for c.objects[key{res, prefix.namespace, c.nextName(prefix)}] != nil {
		c.generated[prefix]++
	}
	return c.nextName(prefix)
}

func (c *Cluster) useName(res *resource, o object) {
	if prefix := prefixOf(res, o); prefix.name != "" && o.GetName() == c.nextName(prefix) {
		c.generated[prefix]++
	}
}

// nextName comes back to a name only after all the others.
func (c *Cluster) nextName(prefix key) string {
	const (
		alphabet = "bcdfghjklmnpqrstvwxz2456789"
		stride   = 8868103 // coprime to the size of the alphabet
	)
	name := []byte(prefix.name)
	n := (uint64(crc32.ChecksumIEEE([]byte(prefix.namespace+"/"+prefix.name))) + c.generated[prefix] + 1) * stride
	for range 5 {
		name = append(name, alphabet[n%uint64(len(alphabet))])
		n /= uint64(len(alphabet))
	}
	return string(name)
}

package kube

import (
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
)

// serveReview answers for a cluster in which the caller may do anything, and no token has been issued.
func (in *call) serveReview() (*http.Response, error) {
	o, err := in.decode(in.body)
	if err != nil {
		return nil, err
	}
	switch o := o.(type) {
	case *authorizationv1.SelfSubjectAccessReview:
		o.Status = authorizationv1.SubjectAccessReviewStatus{Allowed: true}
	case *authenticationv1.TokenReview:
		o.Status = authenticationv1.TokenReviewStatus{Error: "invalid bearer token"}
	}
	return respondJSON(http.StatusCreated, o), nil
}

package conversion

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
)

// maxReviewSize leaves room for a list of several objects of the largest size that etcd stores.
const maxReviewSize = 16 << 20

// review is a ConversionReview. Its two versions have one layout, and a reply repeats the request's.
type review struct {
	metav1.TypeMeta `json:",inline"`
	Request         *reviewRequest  `json:"request,omitempty"`
	Response        *reviewResponse `json:"response,omitempty"`
}

type reviewRequest struct {
	UID               string            `json:"uid"`
	DesiredAPIVersion string            `json:"desiredAPIVersion"`
	Objects           []jsontree.Object `json:"objects"`
}

type reviewResponse struct {
	UID              string            `json:"uid"`
	ConvertedObjects []jsontree.Object `json:"convertedObjects"`
	Result           metav1.Status     `json:"result"`
}

// Handler returns the conversion webhook.
func Handler() http.Handler { return http.HandlerFunc(serve) }

func serve(w http.ResponseWriter, r *http.Request) {
	var asked review
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxReviewSize))
	if err == nil {
		err = kubejson.Unmarshal(body, &asked)
	}
	switch {
	case err != nil:
		http.Error(w, "reading the ConversionReview: "+err.Error(), http.StatusBadRequest)
	case asked.Request == nil:
		http.Error(w, "the ConversionReview has no request", http.StatusBadRequest)
	default:
		w.Header().Set("Content-Type", "application/json")
		// A write fails only when the caller is gone.
		_ = json.NewEncoder(w).Encode(review{TypeMeta: asked.TypeMeta, Response: answer(asked.Request)})
	}
}

func answer(request *reviewRequest) *reviewResponse {
	response := &reviewResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, object := range request.Objects {
		converted, err := convertInPlace(object, request.DesiredAPIVersion)
		if err != nil {
			message := fmt.Sprintf("HyperConverged %s: %v", jsontree.Get[string](object, "metadata.name"), err)
			return &reviewResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusFailure, Message: message}}
		}
		response.ConvertedObjects = append(response.ConvertedObjects, converted)
	}
	return response
}

# The image of `make image`, for those who build with a container engine.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN architecture=${TARGETARCH:-$(go env GOARCH)} && \
    make "bin/linux-$architecture/hco-operator" ARCHITECTURES="$architecture" && \
    cp "bin/linux-$architecture/hco-operator" /hco-operator && \
    mkdir -p catalog && chmod -R a+rX catalog

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/catalog /catalog
COPY --from=build /hco-operator /hco-operator
USER 65532:65532
ENTRYPOINT ["/hco-operator"]

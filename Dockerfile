# One image for each controller, and one for `outrigger serve`: `make image-<controller>` passes CONTROLLER and picks the target.
FROM scratch AS empty
ARG CONTROLLER
ARG DESCRIPTION
ARG VERSION
ARG REVISION
ARG SOURCE
LABEL org.opencontainers.image.title=$CONTROLLER \
      org.opencontainers.image.description=$DESCRIPTION \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.revision=$REVISION \
      org.opencontainers.image.source=$SOURCE \
      org.opencontainers.image.licenses=Apache-2.0
USER 65532:65532
ENTRYPOINT ["/controller"]
CMD ["run"]

# On Linux: the static binary that make built. Nothing runs in this stage, so it builds for any platform without an emulator.
FROM empty AS prebuilt
ARG CONTROLLER
ARG BINARIES=dist
COPY $BINARIES/$CONTROLLER /controller

# Elsewhere: built here.
FROM docker.io/library/rust:1.95-bookworm AS builder
ARG CONTROLLER
WORKDIR /outrigger
COPY . .
RUN make "dist/$CONTROLLER"

FROM empty AS from-source
ARG CONTROLLER
COPY --from=builder /outrigger/dist/$CONTROLLER /controller

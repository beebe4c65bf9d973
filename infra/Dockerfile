# Build from the root of the repository:
#   docker build -f infra/Dockerfile -t esle .
#   docker build -f infra/Dockerfile -t esle:cuda --build-arg DEVICE=cuda .

FROM mambaorg/micromamba:2.3.2 AS micromamba

# Temporal's dev server and an S3 server for compose.yaml, in the versions that the tests run.
FROM micromamba AS services
RUN micromamba install --yes --name base --override-channels --channel conda-forge \
      temporalio-cli=1.7.0 seaweedfs=4.18 \
 && micromamba clean --all --yes
ENV PATH=/opt/conda/bin:$PATH
USER root
RUN install -d -o "$MAMBA_USER" /data
USER $MAMBA_USER

FROM node:22-bookworm AS build
ARG DEVICE=cpu
WORKDIR /opt/esle
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev
COPY . .
RUN npm run build && npm prune --omit=dev

# conda-forge's CUDA build brings its own CUDA libraries, so both images have one base. The host
# supplies only the driver, which the override stands in for while the image is built.
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
ENV ESLE_CACHE=/opt/esle-cache ESLE_TENSORFLOW="libtensorflow=2.19.1=${DEVICE}*"
RUN CONDA_OVERRIDE_CUDA=12.9 node dist/cli/main.js doctor --install

FROM node:22-bookworm-slim
ARG DEVICE=cpu
ENV ESLE_CACHE=/opt/esle-cache ESLE_TENSORFLOW="libtensorflow=2.19.1=${DEVICE}*" \
    ESLE_SCRATCH=/work NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Temporal's native client verifies TLS against the system's certificates, which this base lacks.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /opt/esle-cache /opt/esle-cache
COPY --from=build /opt/esle/package.json /opt/esle/
COPY --from=build /opt/esle/node_modules /opt/esle/node_modules
COPY --from=build /opt/esle/dist /opt/esle/dist
RUN ln -s /opt/esle/dist/cli/main.js /usr/local/bin/esle && install -d -o node /work
USER 1000
WORKDIR /work
EXPOSE 9464
ENTRYPOINT ["esle"]
CMD ["worker"]

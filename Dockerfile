FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p sieva-cli

FROM debian:bookworm-slim
COPY --from=build /source/target/release/sieva /usr/local/bin/sieva
USER 65534:65534
EXPOSE 9998
# Further arguments go to `sieva serve`: a mounted folder to show, for one.
ENTRYPOINT ["sieva", "serve", "--host", "0.0.0.0"]

add_library(gpulap_cli_report STATIC check.c input.c json.c options.c relay.c report.c)
target_link_libraries(gpulap_cli_report PUBLIC gpulap_json gpulap_cli gpulap_os)
